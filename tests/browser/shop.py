"""The phone shop, as a buyer uses it."""

from playwright.sync_api import expect

from tests.browser.devices import PHONE
from tests.factories import PASSWORD

expect.set_options(timeout=30_000)


class Shopper:
    def __init__(self, new_page, address="/shop/", device=PHONE, script=""):
        self.page, self.taps = new_page(device), 0
        self.page.add_init_script(script)
        self.page.goto(address)
        self.settle()

    def settle(self):
        self.page.wait_for_timeout(30)  # A followed link starts its screen a moment later.
        expect(self.page.locator("[aria-busy], .loading")).to_have_count(0)
        self.page.wait_for_function(f"document.documentElement?.scrollWidth <= {self.page.viewport_size['width']}")

    def find(self, text):
        return self.page.locator("a:visible, button:visible, label:visible, summary").filter(has_text=text).first

    def tap(self, *texts):
        for text in texts:
            self.find(text).click()
            self.taps += 1
            self.settle()
            if self.page.locator(".dialog .primary").count():
                self.answer()

    def answer(self, question="", yes=True):
        """The shop's own dialog."""
        expect(self.page.locator(".dialog")).to_contain_text(question)
        buttons = self.page.locator(".dialog .buttons button")
        (buttons.last if yes else buttons.first).click()
        self.settle()

    def fill(self, **values):
        for name, value in values.items():
            field = self.page.locator(f"#screen [name={name}]")
            field.select_option(value) if field.evaluate("field => field.tagName") == "SELECT" else field.fill(value)
            self.settle()

    def shows(self, *texts):
        for text in texts:
            expect(self.page.locator("#screen")).to_contain_text(text)

    def says(self, text):
        expect(self.page.locator("#message")).to_contain_text(text)

    def reload(self):
        self.page.reload()
        self.settle()

    def sign_in(self, user):
        self.fill(username=user.username, password=PASSWORD)
        self.tap("登录")

    def open_account(self, *texts):
        self.page.locator("#tabs a").last.click()
        self.settle()
        self.tap(*texts)

    def lose_answers(self, path):
        """The server does the work, and the phone hears nothing, until `reconnect`."""

        def lose(route):
            route.fetch()
            route.abort()

        self.page.route(f"**/api/v1/{path}", lose)

    def reconnect(self):
        self.page.unroute_all()
