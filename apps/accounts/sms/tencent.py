from collections.abc import Mapping
from urllib.parse import urlsplit

from django.conf import settings
from tencentcloud.common.credential import Credential
from tencentcloud.common.exception.tencent_cloud_sdk_exception import TencentCloudSDKException
from tencentcloud.common.profile.client_profile import ClientProfile
from tencentcloud.common.profile.http_profile import HttpProfile
from tencentcloud.sms.v20210111.models import SendSmsRequest
from tencentcloud.sms.v20210111.sms_client import SmsClient

from apps.accounts.sms import senders

REGION = "ap-guangzhou"


class Tencent(senders.Sender):
    def request(self, phone: str, template: str, values: Mapping[str, str]) -> str:
        url = urlsplit(settings.SMS_TENCENT_URL)
        profile = ClientProfile(httpProfile=HttpProfile(url.scheme, url.netloc, reqTimeout=senders.TIMEOUT_SECONDS))
        message = SendSmsRequest()
        message.PhoneNumberSet, message.SmsSdkAppId = [f"+86{phone}"], settings.SMS["APP_ID"]
        message.SignName, message.TemplateId = settings.SMS["SIGN_NAME"], template
        message.TemplateParamSet = list(values.values())
        client = SmsClient(Credential(settings.SMS["KEY_ID"], settings.SMS["KEY_SECRET"]), REGION, profile)
        try:
            (status,) = client.SendSms(message).SendStatusSet
        except TencentCloudSDKException as error:
            if error.requestId:  # Without one, Tencent did not answer.
                raise senders.SmsError(error.code) from None
            raise
        if status.Code != "Ok":
            is_limit = status.Code.startswith("LimitExceeded.PhoneNumber")
            raise (senders.TooFrequentError if is_limit else senders.SmsError)(f"{status.Code}: {status.Message}")
        return str(status.SerialNo)
