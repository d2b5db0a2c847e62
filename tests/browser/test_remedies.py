import pytest
from playwright.sync_api import expect

from apps.incidents.models import Incident
from apps.incidents.models.plans import Remedy
from tests.browser.admin import Staff
from tests.browser.devices import PHONE
from tests.browser.field import FieldPhone
from tests.factories import PASSWORD, staff
from tests.farm import rights
from tests.farm.production import worker
from tests.helpers import assert_consistent, fresh, record_url, run_jobs
from tests.incidents.remedies.cases import answer

pytestmark = pytest.mark.browser


def test_an_animals_death_goes_from_the_field_report_to_a_confirmed_replacement(new_page):
    sheep = rights.animal()
    spare = rights.animal(sheep.enclosure)
    right = rights.allocated_right(rights.adoption_plan(sheep), sheep)

    phone = FieldPhone(new_page(PHONE), worker("husbandry"))
    phone.tap("上报异常", "动物个体", sheep.ear_tag)
    phone.page.select_option("[name=event_type]", "death")
    phone.page.fill("[name=reason]", "早上发现倒在圈里")
    phone.tap("提交")
    phone.says("已提交")

    operator = Staff(new_page(), staff("operator").username, PASSWORD)
    operator.page.goto(record_url(Incident.objects.get()))
    operator.run("确认事实", reason="兽医确认死于急性肺炎")
    operator.run("起草方案", explanation="很抱歉，为您另选了一只健康的羊。")
    operator.run("添加替换", asset=spare.ear_tag)
    operator.run("提交方案")

    reviewer = Staff(new_page(), staff("reviewer").username, PASSWORD)
    reviewer.open_queue("待审核的异常方案")
    expect(reviewer.page.get_by_text(f"替换为 {spare}")).to_be_visible()
    reviewer.run("通过方案")

    answer(Remedy.objects.get(user=right.user))
    run_jobs()
    operator.page.reload()
    expect(operator.page.get_by_role("link", name=f"{sheep} → {spare}").first).to_be_visible()
    operator.run("关闭异常")
    assert (fresh(sheep).status, fresh(right).current_allocation.asset) == ("dead", spare)
    assert Incident.objects.get().status == "closed"
    assert_consistent()
