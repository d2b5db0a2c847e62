import re

from django.http import HttpRequest, HttpResponse

from apps.core.errors import BusinessError
from apps.core.language import View
from apps.core.switches.models import Switch
from apps.core.switches.state import require_on
from apps.core.views import refusal

# Signing in and out, the language, the switches themselves, and checking or exporting what is there.
OPEN_IN_MAINTENANCE = re.compile(
    r"/(admin|merchant|api/(\w+/)?v1/auth)/(login|logout)\b|/api/v1/auth/(wechat|wechat-web|sms|sms-codes)\Z|/i18n/"
    r"|/admin/core/(switch|operation/do)/|/(admin|merchant)/core/operation/export/"
    r"|/api/platform/v1/operations/(exports|verifications)\Z"
)


def refuse_writes_in_maintenance(get_response: View) -> View:
    """Providers' callbacks are refused too. They send them again, and a job asks for those that were missed."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if request.method not in ("GET", "HEAD", "OPTIONS") and not OPEN_IN_MAINTENANCE.match(request.path):
            try:
                require_on(Switch.Code.WRITING)
            except BusinessError as error:
                return refusal(request, error)
        return get_response(request)

    return middleware
