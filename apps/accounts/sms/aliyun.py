import json
from collections.abc import Mapping
from urllib.parse import urlsplit

from alibabacloud_dysmsapi20170525.client import Client
from alibabacloud_dysmsapi20170525.models import SendSmsRequest
from alibabacloud_tea_openapi.models import Config
from django.conf import settings
from Tea.exceptions import TeaException

from apps.accounts.sms import senders


class Aliyun(senders.Sender):
    def request(self, phone: str, template: str, values: Mapping[str, str]) -> str:
        url, wait = urlsplit(settings.SMS_ALIYUN_URL), int(senders.TIMEOUT_SECONDS * 1000)
        config = Config(
            access_key_id=settings.SMS["KEY_ID"],
            access_key_secret=settings.SMS["KEY_SECRET"],
            protocol=url.scheme,
            endpoint=url.netloc,
            connect_timeout=wait,
            read_timeout=wait,
        )
        message = SendSmsRequest(
            phone_numbers=phone,
            sign_name=settings.SMS["SIGN_NAME"],
            template_code=template,
            template_param=json.dumps(values, ensure_ascii=False),
        )
        try:
            reply = Client(config).send_sms(message).body
        except TeaException as error:
            if 400 <= getattr(error, "statusCode", 0) < 500:  # Such as a wrong key.
                raise senders.SmsError(error.code) from None
            raise
        if reply.code != "OK":
            is_limit = reply.code in ("isv.BUSINESS_LIMIT_CONTROL", "isv.DAY_LIMIT_CONTROL")
            raise (senders.TooFrequentError if is_limit else senders.SmsError)(f"{reply.code}: {reply.message}")
        return str(reply.biz_id)
