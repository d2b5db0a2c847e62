"""Each demo role follows every entry of its sidebar. One browser profile serves all, so static files load once."""

import pytest
from django.urls import resolve

from apps.accounts.models import User
from apps.core.admin import MasterAdmin
from tests.helpers import signed_in

pytestmark = pytest.mark.browser
SITES = {
    **dict.fromkeys(("operator", "finance", "reviewer", "support", "admin"), "/admin/"),
    "merchant": "/merchant/",
}
# Painting is most of what a page costs Chromium.
LOW_WINDOW = {"viewport": {"width": 1100, "height": 200}}
LINKS = "selector => [...document.querySelectorAll(selector)].map(link => link.getAttribute('href'))"
# A list's first record, its form for a new one, and its import page.
FURTHER = "#result_list tbody tr:first-child th a, a.fc-button[href$='/add/'], a.fc-button[href*='/import/']"


@pytest.fixture
def demo(transactional_db, the_demo):
    with the_demo():
        yield


def kind_of(address):
    """Pages that are drawn by the same templates run the same scripts. A form of master data has its own widgets."""
    page = getattr(resolve(address).func, "model_admin", None)
    if page is None or isinstance(page, MasterAdmin):
        return address
    return page.admin_site, page.change_list_template, getattr(page, "record_template", None)


def test_every_page_opens_for_each_demo_role_without_an_error(demo, new_page, live_server, exhaustive):
    """`new_page` fails on a script error or a request to another host. What a list leads to is opened once.

    The short form opens one list of each kind, as the first role that has it.
    """
    page, problems, lists, opened = new_page(LOW_WINDOW), [], set(), set()
    page.on("console", lambda line: line.type == "error" and problems.append((page.url, line.text)))

    def visit(address):
        assert page.goto(address).status == 200, (username, address)

    for username, site in SITES.items():
        session = signed_in(User.objects.get(username=username)).cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        visit(site)
        addresses = set(page.evaluate(LINKS, f"#nav-sidebar a[href^='{site}']")) - {site}
        assert len(addresses) > 10, username
        for address in sorted(addresses):
            if kind_of(address) in lists and not exhaustive:
                continue
            lists.add(kind_of(address))
            visit(address)
            for further in page.evaluate(LINKS, FURTHER):
                if (kind := (address, "/add/" in further, "/import/" in further)) not in opened:
                    opened.add(kind)
                    visit(further)
    assert len(opened) > (100 if exhaustive else 40)
    assert problems == []
