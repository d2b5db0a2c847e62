"""The PDA, worked with a scanner gun."""

from playwright.sync_api import expect

from tests.browser.field import FieldPhone

# Records each tone's pitch.
LISTEN = """
window.tones = [];
OscillatorNode.prototype.start = function () { tones.push(this.frequency.value) };
OscillatorNode.prototype.stop = () => {};
"""


class Pda(FieldPhone):
    address = "/pda/"

    def __init__(self, page, user):
        page.add_init_script(LISTEN)
        super().__init__(page, user)

    def shoot(self, *codes):
        """Key by key, into whatever has the focus, and without looking at the screen."""
        for code in codes:
            self.page.keyboard.type(f"{code}\n")

    def scan(self, *bursts):
        """As a handheld's own scanner does. Then wait for the outcome."""
        for burst in bursts:
            self.page.keyboard.insert_text(burst)
        self.page.keyboard.press("Enter")
        self.settle()

    def type_in(self, **values):
        """By hand, which is followed by a pause."""
        for name, value in values.items():
            self.page.fill(f"#screen [name={name}]", value)
        self.page.wait_for_timeout(350)

    def confirm(self, statement):
        self.page.get_by_label(statement).check()
        self.tap("确认")

    def has_booked(self, text):
        expect(self.page.locator("#message.good")).to_contain_text(text)
        assert self.page.evaluate("tones.slice(-1)[0]") > 1000

    def is_refused(self, *texts):
        """It stays until it is confirmed, which this then does."""
        for text in texts:
            expect(self.page.locator("#message.bad")).to_contain_text(text)
        assert self.page.evaluate("tones.slice(-1)[0] ?? 0") < 1000
        self.tap("知道了")

    def back(self):
        """With the device's own key."""
        title = self.page.locator("#screen > *").first.element_handle()
        self.page.evaluate("history.back()")
        title.wait_for_element_state("hidden")
        self.settle()

    def home(self):
        while self.page.locator("#back").is_visible():
            self.page.dispatch_event("#back", "click")
            self.settle()
