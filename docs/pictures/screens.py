"""Goes through the product as staff do, by the names on the screen, and photographs it."""

import io
import re
from typing import Self
from urllib.parse import urlencode

from PIL import Image
from playwright.sync_api import Browser, Locator, Page, ViewportSize

from .demo import Demo

DESK_WIDTH, DESK_HEIGHT = 1280, 760
PHONE = ViewportSize(width=390, height=740)
GAP = 24
# A phone page ignores a second tap on the same spot for about half a second.
BETWEEN_TAPS_MS = 700


def _photograph(page: Page) -> Image.Image:
    page.mouse.move(0, 0)
    page.wait_for_load_state("networkidle")
    page.evaluate("document.fonts.ready")
    return Image.open(io.BytesIO(page.screenshot(animations="disabled"))).convert("RGB")


class Desk:
    """The admin or the portal."""

    def __init__(self, page: Page) -> None:
        self.page = page

    def queue(self, label: str) -> Self:
        return self._follow(self.page.locator("a.fc-tile-busy", has_text=label))

    def menu(self, group: str, item: str) -> Self:
        """By way of "All records", since a person with many roles may lack the item in their sidebar."""
        self.page.goto("/admin/all/")
        section = self.page.locator("#content section").filter(has=self.page.get_by_role("heading", name=group))
        return self._follow(section.get_by_role("link", name=item, exact=True))

    def row(self, *texts: str) -> Self:
        """Opens the list's first record whose row has all the texts."""
        rows = self.page.locator("#result_list tbody tr")
        for text in texts:
            rows = rows.filter(has_text=text)
        return self._follow(rows.locator("th a"))

    def press(self, label: str) -> Self:
        return self._follow(self.page.locator("#main").get_by_role("link", name=label, exact=True, include_hidden=True))

    def search(self, number: str) -> Self:
        box = self.page.locator(".fc-find input")
        box.fill(number)
        with self.page.expect_navigation():
            box.press("Enter")
        return self

    def ask(self, **values: str) -> Self:
        self.page.goto(f"{self.page.url}?{urlencode(values)}")
        return self

    def reload_until(self, text: str) -> Self:
        for _attempt in range(60):
            if self.page.locator("#main", has_text=re.compile(text)).count():
                return self
            self.page.wait_for_timeout(5000)
            self.page.reload()
        raise TimeoutError(f"{self.page.url} never showed {text}")

    def tick(self, count: int) -> Self:
        for box in self.page.locator("#main tbody input[type=checkbox]:enabled").all()[:count]:
            box.check()
        return self

    def picture(self, height: int = DESK_HEIGHT) -> Image.Image:
        self.page.set_viewport_size({"width": DESK_WIDTH, "height": height})
        return _photograph(self.page)

    def _text(self, text: str) -> Locator:
        return self.page.get_by_text(text, exact=True)

    def _follow(self, links: Locator) -> Self:
        if links.count() and not links.first.is_visible():
            links.first.locator("xpath=ancestor::details[1]/summary").click()
        with self.page.expect_navigation():
            links.first.click()
        return self


class Phone:
    """`/field/`, `/pda/` or `/shop/`. Its picture is the screens that were kept, side by side."""

    def __init__(self, page: Page) -> None:
        self.page = page
        self.kept: list[Image.Image] = []

    def tap(self, label: str) -> Self:
        return self._tap(self.page.get_by_role("button", name=label))

    def follow(self, text: str) -> Self:
        return self._tap(self.page.locator("#screen a", has_text=text))

    def first_item(self) -> Self:
        return self._tap(self.page.locator("#screen button.item"))

    def back(self) -> Self:
        return self._tap(self.page.locator("#back"))

    def scan(self, code: str) -> Self:
        self.page.locator("#code").fill(code)
        self.page.locator("#code").press("Enter")
        self.page.wait_for_timeout(BETWEEN_TAPS_MS)
        return self

    def keep(self, showing: str) -> Self:
        """Waits for a text that only the wanted screen has."""
        self.page.get_by_text(showing).filter(visible=True).first.wait_for()
        self.kept.append(_photograph(self.page))
        return self

    def picture(self) -> Image.Image:
        step = PHONE["width"] + GAP
        sheet = Image.new("RGB", (GAP + step * len(self.kept), PHONE["height"] + 2 * GAP), "#c9d1cc")
        for place, screen in enumerate(self.kept):
            sheet.paste(screen, (GAP + step * place, GAP))
        return sheet

    def _tap(self, buttons: Locator) -> Self:
        buttons.first.click()
        self.page.wait_for_timeout(BETWEEN_TAPS_MS)
        return self


class Studio:
    def __init__(self, browser: Browser, demo: Demo) -> None:
        self.browser, self.demo = browser, demo
        self._desks: dict[str, Page] = {}

    def desk(self, username: str, site: str = "admin") -> Desk:
        """That account's home page."""
        if username not in self._desks:
            self._desks[username] = page = self.browser.new_page(base_url=self.demo.url)
            self._sign_in(page, f"/{site}/", username)
            page.wait_for_url(f"/{site}/")
        page = self._desks[username]
        page.set_viewport_size({"width": DESK_WIDTH, "height": DESK_HEIGHT})
        page.goto(f"/{site}/")
        return Desk(page)

    def phone(self, username: str, site: str) -> Phone:
        """That account's menu."""
        page = self.browser.new_page(base_url=self.demo.url, viewport=PHONE, is_mobile=True, has_touch=True)
        self._sign_in(page, f"/{site}/", username)
        page.locator("nav.menu").wait_for()
        return Phone(page)

    def shop(self) -> Phone:
        """Its home page, as a guest."""
        page = self.browser.new_page(base_url=self.demo.url, viewport=PHONE, is_mobile=True, has_touch=True)
        page.emulate_media(reduced_motion="reduce")
        page.goto("/")
        return Phone(page)

    def voucher_of(self, username: str) -> str:
        """The code that this buyer would show at the pickup desk. No staff page has it."""
        api = self.browser.new_context(base_url=f"{self.demo.url}/api/v1/").request
        token = api.post("auth/login", data={"username": username, "password": self.demo.password}).json()["token"]
        signed = {"Authorization": f"Bearer {token}"}
        pickups = api.get("cloud/pickups", headers=signed).json()["results"]
        waiting = next(pickup for pickup in pickups if pickup["status"] in ("pending", "partially_verified"))
        return api.get(f"cloud/pickups/{waiting['id']}/voucher", headers=signed).json()["voucher_code"]

    def _sign_in(self, page: Page, address: str, username: str) -> None:
        page.goto(address)
        page.locator("[name=username]").fill(username)
        page.locator("[name=password]").fill(self.demo.password)
        page.get_by_role("button", name="登录").click()
