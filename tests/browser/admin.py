"""Works the admin the way that a person does: by what the page says, in Chinese."""

from datetime import timedelta

from django.utils import timezone
from playwright.sync_api import expect

from tests.helpers import run_jobs


def import_file(page, file):
    """From an import's page, through its preview, to its end. The test is its worker."""
    page.set_input_files("[name=file]", file)
    page.get_by_role("button", name="预览").click()
    _sees_result(page, "尚未导入")
    page.get_by_role("link", name="确认导入").click()
    page.get_by_role("button", name="确认导入").click()
    _sees_result(page, "已导入")


def _sees_result(page, summary):
    expect(page.get_by_role("status")).to_contain_text("等待执行", timeout=30_000)
    run_jobs()
    expect(page.get_by_role("status")).to_contain_text(summary, timeout=30_000)


def click_revealed(link):
    """Opens the menu that it is in, if it is in one."""
    link.wait_for(state="attached")
    if not link.is_visible():
        link.locator("xpath=ancestor::details[1]/summary").click()
    link.click()


class Staff:
    def __init__(self, page, username, password):
        self.page = page
        page.goto("/admin/")
        page.get_by_label("用户名").fill(username)
        page.locator("[name=password]").fill(password)
        page.get_by_role("button", name="登录").click()
        expect(page.get_by_role("heading", name="待我处理")).to_be_visible()

    def open_list(self, name):
        self.page.goto("/admin/all/")
        self.page.locator("#content").get_by_role("link", name=name, exact=True).click()

    def open_first(self, name):
        self.open_list(name)
        self.page.locator("#result_list tbody th a").first.click()

    def open_queue(self, name):
        self.page.goto("/admin/")
        click_revealed(self.page.locator(".fc-tile-busy", has_text=name))
        self.page.locator("#result_list tbody th a").first.click()

    def press(self, label):
        click_revealed(self.page.locator("a.fc-button").get_by_text(label, exact=True).first)
        self.page.wait_for_load_state()

    def fill(self, values):
        for name, value in values.items():
            field = self.page.locator(f"#id_{name}")
            if "admin-autocomplete" in (field.get_attribute("class") or ""):
                self.page.locator(f"#id_{name} + .select2").click()
                self.page.locator(".select2-search__field").fill(value)
                self.page.locator(".select2-results__option", has_text=value).first.click()
            elif field.evaluate("field => field.tagName") == "SELECT":
                field.select_option(label=value)
            else:
                field.fill(value)

    def confirm(self, **values):
        self.fill(values)
        self.page.locator(".fc-submit button").click()
        expect(self.page.locator(".fc-alert.fc-danger, .fc-error")).to_have_count(0)
        expect(self.page.locator(".fc-submit")).to_have_count(0)

    def run(self, label, **values):
        self.press(label)
        self.confirm(**values)

    def add(self, list_name, values):
        self.open_list(list_name)
        self.press(f"新建{list_name}")
        self.fill(values)
        self.page.locator("[name=_save]").click()
        expect(self.page.get_by_text("成功添加了")).to_be_visible()

    def sees_status(self, status):
        expect(self.page.locator(".fc-heading .fc-badge")).to_have_text(status)


def in_hours(hours):
    return f"{timezone.localtime() + timedelta(hours=hours):%Y-%m-%dT%H:%M}"
