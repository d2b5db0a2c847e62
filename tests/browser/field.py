"""The field page, worked as on a phone."""

from playwright.sync_api import expect

from tests.browser.devices import PHONE
from tests.factories import PASSWORD

expect.set_options(timeout=30_000)


class FieldPhone:
    address = "/field/"

    def __init__(self, page, user):
        self.page = page
        page.goto(self.address)
        self.sign_in(user)

    def sign_in(self, user):
        self.page.fill("[name=username]", user.username)
        self.page.fill("[name=password]", PASSWORD)
        self.tap("登录")

    def settle(self):
        expect(self.page.locator("body")).not_to_have_attribute("aria-busy", "true")
        assert self.page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]

    def tap(self, *names):
        for name in names:
            self.page.get_by_role("button", name=name).first.click()
            self.settle()

    def attach(self, content, name="photo.jpg", kind="image/jpeg"):
        self.page.set_input_files("#screen [type=file]", {"name": name, "mimeType": kind, "buffer": content})
        self.settle()

    def says(self, text):
        expect(self.page.locator("#message")).to_contain_text(text)

    def shows(self, text):
        expect(self.page.locator("#screen")).to_contain_text(text)

    def reopen(self):
        self.page.reload()
        self.shows("退出")
        self.settle()

    def lose_signal(self):
        """Once the page has kept itself and fetched ahead. Its service worker is cut off too."""
        kept = "async () => !!(await caches.match('/static/field/production.js', { ignoreVary: true }))"
        assert any(self.page.evaluate(kept) or self.page.wait_for_timeout(100) for _attempt in range(300))
        self.page.wait_for_load_state("networkidle")
        self.page.context.set_offline(True)

    def regain_signal(self):
        self.page.context.set_offline(False)
