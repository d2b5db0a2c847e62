import pytest

from apps.attachments.evidence.binding import evidence_of
from apps.incidents.models import Incident
from tests.attachments.files import encoded
from tests.browser.devices import PHONE
from tests.browser.field import FieldPhone
from tests.farm import rights
from tests.farm.production import worker

pytestmark = pytest.mark.browser


def test_a_report_with_a_photo_waits_on_the_phone_for_a_signal(new_page):
    animal = rights.animal()
    page = new_page(PHONE)
    with page.expect_response("**/incident-subjects"), page.expect_response("**/incident-types"):
        phone = FieldPhone(page, worker("husbandry"))
    phone.lose_signal()
    phone.tap("上报异常", "动物个体", animal.ear_tag)
    phone.page.select_option("[name=event_type]", "death")
    phone.page.fill("[name=reason]", "早上发现倒在圈里")
    phone.page.check("[name=freeze_allocation]")
    phone.attach(encoded())
    phone.tap("提交")
    assert not Incident.objects.exists()
    phone.regain_signal()
    phone.says("已提交")
    incident = Incident.objects.get()
    assert (incident.target, incident.freeze_flags, evidence_of(incident).count()) == (animal, ["allocation"], 1)
    phone.tap("我上报的异常")
    phone.shows("已上报")
