import pytest
from playwright.sync_api import sync_playwright

from tests.conftest import chromium_path

PHONE = {"viewport": {"width": 390, "height": 844}, "is_mobile": True, "has_touch": True}
DESKTOP = {"viewport": {"width": 1440, "height": 900}}


@pytest.fixture
def browser(monkeypatch):
    # Playwright runs an event loop in this thread, which Django would take for async code.
    monkeypatch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
    with sync_playwright() as playwright:
        chromium = playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-background-networking"])
        yield chromium
        chromium.close()


@pytest.fixture
def new_page(live_server, transactional_db, browser):
    """Opens a page in a new browser profile. A script error, a 5xx or a request to another host fails the test."""
    problems = []

    def open_page(device=DESKTOP):
        page = browser.new_context(base_url=live_server.url, **device).new_page()
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: problems.append(f"{page.url}: {error}"))
        page.on("response", lambda reply: reply.status >= 500 and problems.append(f"{reply.url}: {reply.status}"))
        page.on(
            "request",
            lambda sent: sent.url.startswith((live_server.url, "data:", "blob:")) or problems.append(sent.url),
        )
        return page

    yield open_page
    assert problems == []
