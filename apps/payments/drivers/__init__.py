"""Which drivers this install has. One without all of its credentials does not exist."""

from functools import lru_cache
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.payments.drivers.balance import BalanceDriver
from apps.payments.drivers.base import OnlineDriver, ProviderError
from apps.payments.models import PROVIDER_OF, DailyBill, Method, Payment, Provider

BALANCE = BalanceDriver()
# By name, so that an install without a provider never imports its SDK.
CLASSES: dict[str, str] = {
    Provider.WECHAT: "apps.payments.drivers.wechat.WeChatDriver",
    Provider.ALIPAY: "apps.payments.drivers.alipay.AlipayDriver",
}


def credentials(provider: str) -> dict[str, str]:
    """What a provider's driver needs, by the name of its environment variable."""
    if provider == Provider.WECHAT:
        own = {f"WECHAT_PAY_{name}": value for name, value in settings.WECHAT_PAY.items()}
        own |= {"WECHAT_APP_ID": settings.WECHAT_APP_ID, "WECHAT_PAY_URL": settings.WECHAT_PAY_URL}
    else:
        own = {f"ALIPAY_{name}": value for name, value in settings.ALIPAY.items()} | {"ALIPAY_URL": settings.ALIPAY_URL}
    return {**own, "PUBLIC_URL": settings.PUBLIC_URL}


def load(provider: str) -> OnlineDriver | None:
    values = credentials(provider)
    return _build(provider, settings.PAYMENT_TIMEOUT, **values) if all(values.values()) else None


def online_drivers() -> dict[str, OnlineDriver]:
    return {provider: driver for provider in CLASSES if (driver := load(provider))}


@lru_cache
def _build(provider: str, timeout: float, **values: str) -> Any:
    return import_string(CLASSES[provider])(values, timeout)


def driver_for(row: Payment | DailyBill) -> OnlineDriver:
    driver = online_drivers().get(row.provider)
    if driver is None or driver.account != row.account:
        raise ProviderError(_("This install has no credentials for account %(account)s.") % {"account": row.account})
    return driver


def offered_methods(user: User) -> list[Method]:
    drivers = online_drivers()
    online = [method for method in Method if method in settings.PAYMENT_METHODS and PROVIDER_OF[method] in drivers]
    return [Method.BALANCE, *(method for method in online if method != Method.WECHAT_MINI or hasattr(user, "wechat"))]
