"""Which drivers this install has. One without all of its credentials does not exist."""

from functools import lru_cache
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from apps.core.demo_clock import is_playground
from apps.core.registry import Registry
from apps.payments.drivers.balance import BalanceDriver
from apps.payments.drivers.base import OnlineDriver, ProviderError
from apps.payments.models import DailyBill, Payment, Provider

BALANCE = BalanceDriver()
# By name, so that an install without a provider never imports its SDK.
CLASSES: dict[str, str] = {
    Provider.WECHAT: "apps.payments.drivers.wechat.WeChatDriver",
    Provider.ALIPAY: "apps.payments.drivers.alipay.AlipayDriver",
}
PLAY_DRIVERS: Registry[str, OnlineDriver] = Registry("What takes play money in the demo, by provider")
WECHAT_PUBLIC_KEY = ("WECHAT_PAY_PUBLIC_KEY_ID", "WECHAT_PAY_PUBLIC_KEY_FILE")
ALIPAY_CERTIFICATES = ("ALIPAY_APP_CERT_FILE", "ALIPAY_CERT_FILE", "ALIPAY_ROOT_CERT_FILE")


def credentials(provider: str) -> dict[str, str]:
    """What a provider's driver needs, by the name of its environment variable. That depends on the account's mode."""
    unused: tuple[str, ...]
    if provider == Provider.WECHAT:
        own = {f"WECHAT_PAY_{name}": value for name, value in settings.WECHAT_PAY.items()}
        own["WECHAT_APP_ID"] = settings.WECHAT_APP_ID or settings.WECHAT_SERVICE_APP_ID
        own["WECHAT_PAY_URL"] = settings.WECHAT_PAY_URL
        unused = () if any(map(own.get, WECHAT_PUBLIC_KEY)) else WECHAT_PUBLIC_KEY
    else:
        own = {f"ALIPAY_{name}": value for name, value in settings.ALIPAY.items()} | {"ALIPAY_URL": settings.ALIPAY_URL}
        other_mode = ("ALIPAY_PUBLIC_KEY_FILE",) if any(map(own.get, ALIPAY_CERTIFICATES)) else ALIPAY_CERTIFICATES
        unused = ("ALIPAY_QR_PRODUCT", *other_mode)
    return {name: value for name, value in own.items() if name not in unused} | {"PUBLIC_URL": settings.PUBLIC_URL}


def missing_settings(provider: str) -> list[str]:
    return [name for name, value in credentials(provider).items() if not value]


def load(provider: str) -> OnlineDriver | None:
    values = credentials(provider)
    return _build(provider, settings.PAYMENT_TIMEOUT, **values) if all(values.values()) else None


def online_drivers() -> dict[str, OnlineDriver]:
    real = {provider: driver for provider in CLASSES if (driver := load(provider))}
    return real or (dict(PLAY_DRIVERS.items()) if is_playground() else {})


@lru_cache
def _build(provider: str, timeout: float, **values: str) -> Any:
    return import_string(CLASSES[provider])(values, timeout)


def driver_for(row: Payment | DailyBill) -> OnlineDriver:
    driver = online_drivers().get(row.provider)
    if driver is None or driver.account != row.account:
        raise ProviderError(_("This install has no credentials for account %(account)s.") % {"account": row.account})
    return driver
