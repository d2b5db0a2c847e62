from contextlib import contextmanager
from decimal import Decimal
from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from django.core.signals import request_started
from PIL import Image
from playwright.sync_api import expect

from apps.attachments.models import Evidence
from apps.core.api.pagination import Pages
from apps.farm.harvest.models import OutputBatch
from apps.farm.production import commands
from apps.farm.production.models import ProductionEvent
from tests.attachments.files import HEIC, located_portrait, video
from tests.browser.devices import PHONE
from tests.browser.field import FieldPhone
from tests.farm.harvest import season
from tests.farm.production import office, running_batch, task, worker
from tests.helpers import Time, assert_consistent, fresh

pytestmark = pytest.mark.browser


@pytest.fixture
def job(transactional_db):
    return task(running_batch(), worker(), title="浇水", photo_required=True)


@pytest.fixture
def phone(new_page, job):
    # West of Beijing, where a date that is read as a moment slips by a day.
    return FieldPhone(new_page({**PHONE, "timezone_id": "America/Los_Angeles"}), job.assignee_service)


@contextmanager
def requests_served():
    paths = []

    def note(environ, **kwargs):
        paths.append(environ["PATH_INFO"])

    request_started.connect(note)
    yield paths
    request_started.disconnect(note)


def write(phone, text="浇透了"):
    phone.tap("我的任务", "浇水")
    phone.page.fill("[name=content]", text)
    phone.attach(located_portrait())


def test_with_no_signal_the_page_opens_and_a_record_arrives_later_once(phone, job):
    phone.lose_signal()
    with requests_served() as served:
        phone.reopen()
    # A call that was on its way when the signal went may still arrive.
    assert [path for path in served if not path.startswith("/api/")] == []
    phone.shows("当前没有网络")
    write(phone)
    phone.attach(HEIC, "IMG_1.HEIC", "image/heic")
    phone.says("如果是 HEIC 格式")

    phone.reopen()
    phone.tap("本机有 1 份草稿", "打开草稿")
    expect(phone.page.locator("[name=content]")).to_have_value("浇透了")
    expect(phone.page.locator(".photos img")).to_have_count(1)
    phone.attach(video(), "clip.mp4", "video/mp4")
    phone.tap("提交")
    phone.says("已保存在本机")
    assert not ProductionEvent.objects.exists()

    # The signal returns, but the first answer is lost on its way back.
    phone.page.route("**/tasks/*/records", lambda route: (route.fetch(), route.abort()), times=1)
    with phone.page.expect_event("requestfailed", lambda request: request.url.endswith("/records")):
        phone.regain_signal()
    assert ProductionEvent.objects.count() == 1
    phone.page.reload()
    phone.says("已提交：浇水")
    expect(phone.page.get_by_role("button", name="份草稿")).to_be_hidden()

    assert (ProductionEvent.objects.get().current_version.content, fresh(job).status) == ("浇透了", "completed")
    photo, film = Evidence.objects.order_by("pk")
    assert Image.open(BytesIO(default_storage.open(photo.storage_path).read())).size == (20, 40)
    assert (film.mime_type, film.status) == ("video/mp4", "bound")
    assert_consistent()


def test_a_record_for_a_batch_outlives_a_harvest_that_was_reported_meanwhile(phone, job):
    phone.tap("填写过程记录", job.production_batch.name)
    phone.page.select_option("[name=event_type]", "watering")
    phone.page.fill("[name=content]", "浇透了")
    season.reported(job.production_batch, "5")
    phone.tap("提交")
    assert ProductionEvent.objects.get().current_version.content == "浇透了"


def test_a_draft_for_a_reassigned_task_is_refused_and_kept(phone, job):
    phone.tap("我的任务")
    phone.shows(f"{job.due_on} 截止")
    phone.page.click("#back")
    phone.lose_signal()
    write(phone)
    phone.tap("提交")
    other = worker()
    commands.assign_task(office(), job, assignee=other, reason="请假")
    phone.regain_signal()
    phone.says("被拒绝：浇水")
    phone.reopen()
    phone.tap("本机有 1 份草稿")
    phone.shows("已不再由您执行")
    assert not ProductionEvent.objects.exists()

    phone.reopen()
    phone.tap("退出")
    phone.sign_in(other)
    expect(phone.page.get_by_role("button", name="份草稿")).to_be_hidden()
    phone.tap("退出")

    # Two days on it is theirs again. The server has cleaned up the photo, so the phone sends it anew.
    Time().advance(days=2)
    commands.assign_task(office(), job, assignee=job.assignee_service, reason="销假")
    phone.sign_in(job.assignee_service)
    phone.tap("本机有 1 份草稿", "打开草稿", "提交")
    phone.shows("请从菜单重新打开")
    phone.reopen()
    phone.tap("我的任务", "浇水", "提交")
    phone.says("已提交")
    assert ProductionEvent.objects.get().current_version.content == "浇透了"
    assert list(Evidence.objects.order_by("pk").values_list("status", flat=True)) == ["expired", "bound"]


def test_a_record_is_sent_back_corrected_and_approved_on_phones(phone, new_page):
    write(phone, "<b>好了</b>")
    phone.tap("提交")
    phone.shows("没有待完成的任务")
    reviewer = FieldPhone(new_page(PHONE), worker("review"))
    reviewer.tap("审核记录", "浇水")
    reviewer.shows("<b>好了</b>")
    reviewer.page.wait_for_function("document.querySelector('img.wide').naturalHeight === 40")
    reviewer.page.click("summary")
    reviewer.page.fill("[name=reason]", "请写明用水量")
    reviewer.tap("驳回")

    phone.reopen()
    phone.tap("我的记录", "已驳回", "修改为新版本")
    phone.shows("请写明用水量")
    phone.page.fill("[name=materials]", "井水 200 升")
    phone.tap("提交")
    reviewer.reopen()
    reviewer.tap("审核记录", "浇水")
    reviewer.shows("井水 200 升")
    reviewer.tap("通过")
    event = ProductionEvent.objects.get()
    assert (event.review_status, event.current_version.version_no) == ("accepted", 2)


def test_lists_go_on_past_their_first_page_even_with_no_signal(new_page, monkeypatch):
    monkeypatch.setattr(Pages, "get_page_size", lambda self, request: 2)
    picker = worker()
    for number in range(3):
        task(running_batch(name=f"Bed {number}"), picker)
    phone = FieldPhone(new_page(PHONE), picker)
    phone.page.wait_for_function("Object.values(localStorage).filter((kept) => kept.includes('Bed 2')).length >= 4")
    phone.lose_signal()
    for screen in ("上报产出", "我的任务", "填写过程记录"):
        phone.tap(screen)
        for number in range(3):
            phone.shows(f"Bed {number}")
        phone.page.click("#back")
        phone.settle()


def test_a_harvest_task_reports_a_harvest_and_one_that_waits_for_a_signal_is_not_entered_twice(new_page):
    job = task(running_batch(), worker(), "harvest", title="摘番茄")
    phone = FieldPhone(new_page(PHONE), job.assignee_service)
    phone.lose_signal()
    phone.tap("我的任务", "摘番茄")
    phone.page.fill("[name=quantity]", "62.5")
    phone.page.fill("[name=shelf_days]", "7")
    phone.tap("提交")
    phone.says("已保存在本机")
    expect(phone.page.locator("#queue")).to_contain_text("等待中（1）")

    phone.tap("摘番茄")
    phone.shows("请不要重复填写")
    expect(phone.page.locator("[name=quantity]:disabled")).to_have_value("62.5")
    phone.reopen()
    phone.tap("上报产出")
    expect(phone.page.locator(".card .mark")).to_contain_text("62.5")

    phone.regain_signal()
    expect(phone.page.locator(".card .mark")).to_contain_text("已提交")
    assert (OutputBatch.objects.get().total_qty, fresh(job).status) == (Decimal("62.5"), "completed")
    assert not ProductionEvent.objects.exists()
