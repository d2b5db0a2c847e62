from typing import Any

from django.conf import settings
from django.core import checks
from django.utils.module_loading import import_string

from apps.accounts.sms import senders


def sms_settings(**kwargs: Any) -> list[checks.CheckMessage]:
    provider = settings.SMS["PROVIDER"]
    if provider and provider not in senders.CLASSES:
        return [checks.Error(f"SMS_PROVIDER must be {' or '.join(senders.CLASSES)}.", id="accounts.E001")]
    if not senders.is_configured():
        warning = checks.Warning(f"No SMS is sent. Set {', '.join(senders.missing_settings())}.", id="accounts.W001")
        return [warning] if any(settings.SMS.values()) else []
    try:
        import_string(senders.CLASSES[provider])
    except ImportError:
        return [checks.Error("SMS needs its provider's SDK. Install fengcang[sms].", id="accounts.E002")]
    return []
