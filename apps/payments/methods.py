"""Which ways to pay a buyer has on this install, and which of those work in their browser."""

import re

from django.conf import settings
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.payments import drivers
from apps.payments.models import PROVIDER_OF, Method, Provider

# The first pattern that a user agent matches gives the methods that can finish there, best first.
BROWSERS = {
    r"miniProgram|wxwork": (),
    r"MicroMessenger": (Method.WECHAT_JSAPI,),
    r"AlipayClient": (Method.ALIPAY_WAP,),
    # WeChat takes no code from the screen that shows it. Alipay reads one from a screenshot.
    r"Mobi|Android|iPad|HarmonyOS": (Method.WECHAT_H5, Method.ALIPAY_WAP, Method.ALIPAY_QR),
    r"": (Method.WECHAT_QR, Method.ALIPAY_QR),
}


def contracted_methods() -> list[Method]:
    return [method for method in Method if method in settings.PAYMENT_METHODS]


def offered_methods(user: User) -> list[Method]:
    online = drivers.online_drivers()
    contracted = [method for method in contracted_methods() if PROVIDER_OF[method] in online]
    return [Method.BALANCE, *(method for method in contracted if online[PROVIDER_OF[method]].offers(method, user))]


def for_browser(offered: list[Method], user_agent: str) -> dict[Method, str]:
    """One method for each provider, under the name that buyers know."""
    working = next(methods for pattern, methods in BROWSERS.items() if re.search(pattern, user_agent, re.I))
    best = {PROVIDER_OF[method]: method for method in reversed(working) if method in offered}
    named = {Method.BALANCE: str(Method.BALANCE.label)}
    for provider, driver in drivers.online_drivers().items():
        if provider in best:
            name = str(Provider(provider).label)
            named[best[provider]] = (
                _("%(provider)s (demo, no real money)") % {"provider": name} if driver.is_play else name
            )
    return named
