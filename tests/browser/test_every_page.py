import pytest

from apps.console import demo
from tests.factories import PASSWORD

pytestmark = pytest.mark.browser
SITES = {
    **dict.fromkeys(("operator", "finance", "reviewer", "support", "admin"), "/admin/"),
    "merchant": "/merchant/",
}


def test_every_page_in_each_demo_roles_sidebar_opens_without_an_error(new_page):
    """`new_page` fails on a script error or a request to another host. Each kind of record is opened once a site."""
    demo.play(PASSWORD)
    problems, records_seen = [], set()
    for username, site in SITES.items():
        page = new_page()
        page.goto(site)
        page.locator("[name=username]").fill(username)
        page.locator("[name=password]").fill(PASSWORD)
        page.get_by_role("button", name="登录").click()
        page.on("console", lambda line, page=page: line.type == "error" and problems.append((page.url, line.text)))
        sidebar = page.locator(f"#nav-sidebar a[href^='{site}']")
        sidebar.first.wait_for(state="attached")
        addresses = set(sidebar.evaluate_all("links => links.map(link => link.getAttribute('href'))"))
        assert len(addresses) > 10, username
        for address in sorted(addresses):
            assert page.goto(address).status == 200, (username, address)
            first = page.locator("#result_list tbody th a").first
            if address not in records_seen and first.count():
                records_seen.add(address)
                assert page.goto(first.get_attribute("href")).status == 200, (username, address)
    assert problems == []
