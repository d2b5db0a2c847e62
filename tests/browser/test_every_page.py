"""Each demo role follows every entry of its menus. One browser profile serves all, so static files load once."""

import re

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
LOW_WINDOW = {"viewport": {"width": 1280, "height": 200}}
LINKS = "selector => [...document.querySelectorAll(selector)].map(link => link.getAttribute('href'))"
# A list's first record, its form for a new one, and its import page.
FURTHER = "#result_list tbody tr:first-child th a, a.fc-button[href$='/add/'], a.fc-button[href*='/import/']"
# Controls that reach past the window or past a box that hides the rest. A table's headings scroll with it.
CLIPPED = """() => [...document.querySelectorAll('#main :is(.fc-button, button, select, input, .fc-tabs a)')]
  .filter(control => control.checkVisibility() && control.offsetWidth > 1)
  .filter(control => {
    const box = control.getBoundingClientRect();
    let [left, right] = [0, document.documentElement.clientWidth];
    for (let outer = control.parentElement; outer; outer = outer.parentElement) {
      if (getComputedStyle(outer).overflowX === 'visible') continue;
      left = Math.max(left, outer.getBoundingClientRect().left);
      right = Math.min(right, outer.getBoundingClientRect().right);
    }
    return box.left < left - 1 || box.right > right + 1;
  })
  .map(control => control.innerText || control.name)"""
HIGHLIGHTED = """() => [...document.querySelectorAll('#content .fc-button')]
  .filter(button => getComputedStyle(button).color === 'rgb(255, 255, 255)').map(button => button.innerText)"""
# Their buttons are the hardest to fit.
CROWDED = ("/admin/wallets/payoutbatch/", "/admin/inventory/stockpallet/", "/admin/inventory/inboundplan/")


@pytest.fixture
def demo(transactional_db, the_demo):
    with the_demo():
        yield


def kind_of(address):
    """Pages that are drawn by the same templates run the same scripts. A form with rows of its own adds more."""
    page = getattr(resolve(address).func, "model_admin", None)
    if page is None or address in CROWDED or (isinstance(page, MasterAdmin) and page.inlines):
        return address
    return (
        page.admin_site,
        page.change_list_template,
        getattr(page, "record_template", None),
        isinstance(page, MasterAdmin),
    )


def test_every_page_opens_for_each_demo_role_without_an_error_a_clipped_control_or_two_highlights(
    demo, new_page, live_server, exhaustive
):
    """`new_page` fails on a script error or a request to another host. What a list leads to is opened once.

    The short form opens one list of each kind, as the first role that has it.
    """
    page, problems, lists, opened = new_page(LOW_WINDOW), [], set(), set()
    page.on("console", lambda line: line.type == "error" and problems.append((page.url, line.text)))

    def visit(address):
        assert page.goto(address).status == 200, (username, address)
        problems.extend((address, "clipped", name) for name in page.evaluate(CLIPPED))
        if re.search(r"/\d+/$", address) and len(green := page.evaluate(HIGHLIGHTED)) > 1:
            problems.append((address, "highlighted", green))

    for username, site in SITES.items():
        session = signed_in(User.objects.get(username=username)).cookies["sessionid"].value
        page.context.add_cookies([{"name": "sessionid", "value": session, "url": live_server.url}])
        visit(site)
        if site == "/admin/":
            visit("/admin/all/")
        addresses = set(page.evaluate(LINKS, f":is(#nav-sidebar, .fc-areas) a[href^='{site}']")) - {site}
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
    assert len(opened) > (100 if exhaustive else 30)
    assert problems == []


def test_the_sweep_would_notice_a_clipped_control_and_a_second_highlight(new_page):
    page = new_page(LOW_WINDOW)
    page.set_content(
        """<div id="main"><div id="content" style="width: 200px; overflow: auto; white-space: nowrap; color: #fff">
        <a class="fc-button">In</a><a class="fc-button" style="margin-left: 180px">Out</a></div></div>"""
    )
    assert (page.evaluate(CLIPPED), page.evaluate(HIGHLIGHTED)) == (["Out"], ["In", "Out"])
