import pytest
from django.contrib.staticfiles.handlers import StaticFilesHandler
from playwright.sync_api import sync_playwright

from tests.browser.devices import DESKTOP, NEWER_CALLS
from tests.helpers import chromium_path


@pytest.fixture(scope="package")
def browser(django_db_setup):
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright runs an event loop in this thread, which Django would take for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "true")
        chromium = playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-background-networking"])
        yield chromium
        chromium.close()


@pytest.fixture(autouse=True)
def own_static_files(monkeypatch):
    """The test server would answer for them itself, and it knows neither their hash nor the bundles."""
    monkeypatch.setattr(StaticFilesHandler, "_should_handle", lambda handler, path: False)


@pytest.fixture
def new_page(live_server, transactional_db, browser, loopback):
    """Opens a page in a new browser profile. A script error, a 5xx or a request off this machine fails the test."""
    problems = []

    def open_page(device=DESKTOP):
        page = browser.new_context(base_url=live_server.url, **device).new_page()
        if device.get("is_mobile"):
            page.add_init_script("".join(f"delete {name};" for name in NEWER_CALLS))
        page.set_default_timeout(30_000)
        page.on("pageerror", lambda error: problems.append(f"{page.url}: {error}"))
        page.on("response", lambda reply: reply.status >= 500 and problems.append(f"{reply.url}: {reply.status}"))
        page.on(
            "request",
            lambda sent: (
                sent.url.startswith((live_server.url, loopback.url, "data:", "blob:")) or problems.append(sent.url)
            ),
        )
        return page

    yield open_page
    for profile in browser.contexts:
        profile.close()
    assert problems == []
