from base64 import b32decode

import pytest
from django_otp.oath import totp

from apps.accounts.sign_in import has_two_step
from tests.browser.devices import PHONE
from tests.browser.field import FieldPhone
from tests.factories import PASSWORD, FarmFactory
from tests.fulfillment.deliveries import packer

pytestmark = pytest.mark.browser


def test_a_field_worker_turns_it_on_from_the_phone(new_page):
    worker = packer(FarmFactory())
    phone = FieldPhone(new_page(PHONE), worker)
    phone.tap("两步验证")
    key = b32decode(phone.page.locator("#screen strong").inner_text())
    phone.page.fill("[name=password]", PASSWORD)
    for code, answer in (("wrong", "动态码不正确"), (totp(key, drift=1), "已开启")):
        phone.page.fill("[name=code]", str(code))
        phone.tap("开启")
        phone.says(answer)
    assert has_two_step(worker)
    phone.reopen()
