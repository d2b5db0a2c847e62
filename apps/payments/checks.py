"""Says at start-up why a provider that someone began to configure is not offered."""

from typing import Any

from django.conf import settings
from django.core import checks

from apps.payments import drivers
from apps.payments.forms import ONLINE_METHODS
from apps.payments.models import Provider


def provider_settings(**kwargs: Any) -> list[checks.CheckMessage]:
    found: list[checks.CheckMessage] = []
    for provider, own in ((Provider.WECHAT, settings.WECHAT_PAY), (Provider.ALIPAY, settings.ALIPAY)):
        missing = drivers.missing_settings(provider)
        if missing and any(own.values()):
            found.append(checks.Warning(f"{provider} is not offered. Set {', '.join(missing)}.", id="payments.W001"))
        try:
            drivers.load(provider)
        except Exception as error:  # The SDKs raise a bare Exception for a bad key.
            found.append(checks.Error(f"The credentials for {provider} cannot be used: {error}", id="payments.E001"))
    known = dict(ONLINE_METHODS)
    if unknown := [method for method in settings.PAYMENT_METHODS if method not in known]:
        message = f"PAYMENT_METHODS has {', '.join(unknown)}. Choose from {', '.join(known)}."
        found.append(checks.Error(message, id="payments.E002"))
    return found
