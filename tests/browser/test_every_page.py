"""Each demo role follows every entry of its sidebar. One browser profile serves all, so static files load once."""

import pytest
from django.contrib.staticfiles.handlers import StaticFilesHandler

from apps.accounts.models import User
from apps.console import demo
from tests.factories import PASSWORD
from tests.support import signed_in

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


@pytest.fixture(autouse=True)
def cached_static_files(monkeypatch):
    """The test server sends no lifetime, so Chromium would ask for thirty files on every page."""
    serve = StaticFilesHandler.serve

    def serve_for_an_hour(handler, request):
        response = serve(handler, request)
        response["Cache-Control"] = "max-age=3600"
        return response

    monkeypatch.setattr(StaticFilesHandler, "serve", serve_for_an_hour)


def test_every_page_opens_for_each_demo_role_without_an_error(new_page, live_server):
    """`new_page` fails on a script error or a request to another host. What a list leads to is opened once."""
    demo.play(PASSWORD)
    page, problems, opened = new_page(LOW_WINDOW), [], set()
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
            visit(address)
            for further in page.evaluate(LINKS, FURTHER):
                if (kind := (address, "/add/" in further, "/import/" in further)) not in opened:
                    opened.add(kind)
                    visit(further)
    assert len(opened) > 100
    assert problems == []
