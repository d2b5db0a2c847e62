"""Buys once in Chromium, on a first visit, and notes every request that the shop sends."""

import json
from dataclasses import dataclass
from urllib.parse import urlsplit

from playwright.sync_api import sync_playwright

from tests.browser.devices import PHONE
from tests.helpers import chromium_path

POLLS, POLL_MS = 2, 10_000


@dataclass
class Step:
    screen: str
    method: str
    path: str
    body: dict | None
    is_signed: bool
    is_picture: bool
    # Over the wire, with the headers.
    size: int = 0


def record(install, buyer, *, with_password=False):
    sent, screen = [], "home"

    def settle():
        """Until no request has begun or been open for a moment."""
        while True:
            seen = len(sent)
            page.wait_for_timeout(700)
            if len(sent) == seen and all(request.response() for _screen, request in sent):
                return

    def press(selector, then, leads_to):
        nonlocal screen
        screen = then
        page.locator(selector).first.click()
        page.locator(leads_to).first.wait_for()
        settle()

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=["--disable-background-networking"])
        behind_proxy = {"X-Forwarded-Proto": "https"}
        page = browser.new_page(base_url=f"http://127.0.0.1:{install.port}", extra_http_headers=behind_proxy, **PHONE)
        page.set_default_timeout(90_000)
        page.on("request", lambda request: request.url.startswith("http") and sent.append((screen, request)))
        page.on("dialog", lambda dialog: dialog.accept())
        page.clock.install()
        if not with_password:
            page.add_init_script(f"localStorage.setItem('token:/shop/', '{buyer['token']}')")
        sale = f"a[href='#/sale/{install.ids['sale']}']"
        page.goto("/shop/")
        page.locator(sale).wait_for()
        settle()
        press(sale, "sale", ".countdown")
        for _poll in range(POLLS):
            page.clock.fast_forward(POLL_MS)
            settle()
        if with_password:
            press("button.primary", "sign-in", "input[name=password]")
            page.fill("input[name=username]", buyer["username"])
            page.fill("input[name=password]", buyer["password"])
        press("button.primary", "terms", "ol.terms")
        press(".bar button.primary", "order", ".option")
        press(".bar button.primary", "payment", "details")
        page.locator(".option").last.click()
        screen = "choice"
        page.locator("button.primary").first.click()
        page.locator(".dialog .primary, a[href^='#/holding/']").first.wait_for()
        if page.locator(".dialog").count():
            press(".dialog .primary", "choice", "a[href^='#/holding/']")
        settle()
        steps = [step_of(*one) for one in sent]
        browser.close()
    return [step for step in steps if step.size]  # The others came from the browser's cache.


def step_of(screen, request):
    assert request.response().ok, request.url
    address, sizes = urlsplit(request.url), request.sizes()
    return Step(
        screen,
        request.method,
        address.path + (f"?{address.query}" if address.query else ""),
        json.loads(request.post_data or "null"),
        is_signed=request.headers.get("authorization", "Bearer null") != "Bearer null",
        is_picture=request.resource_type == "image",
        size=sizes["responseHeadersSize"] + sizes["responseBodySize"],
    )
