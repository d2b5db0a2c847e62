"""Which settings of the launch checklist are missing, and which addresses to register. No provider is asked."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import urlsplit

from django.conf import settings
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.sms import codes, senders
from apps.accounts.wechat.client import mini_program, service_account
from apps.core import clock
from apps.notifications.models import Template
from apps.notifications.registry import urgent_codes
from apps.payments import drivers
from apps.payments.methods import contracted_methods
from apps.payments.models import PROVIDER_OF, Method, Payment, Provider, Refund
from apps.storefront.models import Agreement, ShopSettings


class Item(NamedTuple):
    name: str
    missing: Sequence[str]
    note: str = ""
    # Message templates that have yet to get a provider's template.
    templates: Sequence[Template] = ()


def _unset(*names: str) -> list[str]:
    return [name for name in names if not getattr(settings, name)]


def _register(sentence: str, path: str = "") -> str:
    if not settings.PUBLIC_URL:
        return ""
    return sentence % {"host": urlsplit(settings.PUBLIC_URL).netloc, "url": settings.PUBLIC_URL + path}


def _payments() -> Iterator[Item]:
    note = _register(_("Register the JSAPI payment directory %(url)s and the H5 domain %(host)s."), reverse("shop"))
    wechat = drivers.missing_settings(Provider.WECHAT)
    yield Item(str(Provider.WECHAT.label), wechat, note)
    inside = _unset("WECHAT_SERVICE_APP_ID", "WECHAT_SERVICE_APP_SECRET") + wechat
    if Method.WECHAT_JSAPI not in settings.PAYMENT_METHODS:
        inside.append("PAYMENT_METHODS=wechat_jsapi")
    yield Item(_("Paying inside WeChat"), inside, _("No other online method works in WeChat's browser."))
    yield Item(str(Provider.ALIPAY.label), drivers.missing_settings(Provider.ALIPAY))


def _trials() -> Iterator[Item]:
    for provider, driver in drivers.online_drivers().items():
        if driver.is_play:
            continue
        paid = Payment.objects.filter(provider=provider, account=driver.account, status=Payment.Status.SUCCEEDED)
        methods = [method for method in contracted_methods() if PROVIDER_OF[method] == provider]
        methods = [method for method in methods if method != Method.WECHAT_MINI or mini_program().id]
        untried = [str(method.label) for method in methods if not paid.filter(method=method).exists()]
        returned = Refund.objects.filter(
            payment__in=paid, status=Refund.Status.SUCCEEDED, manual_reference="", bill=None
        )
        name = _("A first payment and refund: %(provider)s") % {"provider": Provider(provider).label}
        note = _("Top up one fen by each method, and return it. Take the others out of PAYMENT_METHODS.")
        yield Item(name, untried + ([] if returned.exists() else [_("A refund")]), note)


def _urgent_messages() -> Iterator[Item]:
    urgent = Template.objects.filter(code__in=urgent_codes()).order_by("code")
    for name, is_on, column in (
        (_("Urgent messages through the service account"), service_account().is_configured, "service_template_id"),
        (_("Urgent messages by SMS"), senders.is_configured(), "sms_template_id"),
    ):
        if is_on:
            lacking = [template for template in urgent if not (template.is_active and getattr(template, column))]
            yield Item(name, (), _("Each needs a template that the provider has approved."), lacking)


def _shop_front() -> Item:
    shop, published = ShopSettings.load(), set(Agreement.objects.values_list("kind", flat=True))
    needed = [ShopSettings._meta.get_field(name) for name in ("name", "service_phone", "licence_image", "icp_no")]
    missing = [str(column.verbose_name) for column in needed if not getattr(shop, column.name)]  # type: ignore[union-attr]
    missing += [str(kind.label) for kind in Agreement.Kind if kind not in published]
    return Item(_("Shop front"), missing, _("A shop must show who runs it, and on which terms."))


def checklist() -> Iterator[Item]:
    missing = _unset("PRODUCTION", "PUBLIC_URL")
    yield Item(_("Public HTTPS address"), missing, _("A server in mainland China needs an ICP filing for its domain."))
    yield _shop_front()
    note = _register(_("Register %(host)s as its web authorisation domain, and allow this server's IP address."))
    yield Item(_("Sign-in inside WeChat"), _unset("WECHAT_SERVICE_APP_ID", "WECHAT_SERVICE_APP_SECRET"), note)
    usage = {"count": codes.sent_today(clock.now()), "limit": settings.SMS_CODES_A_DAY}
    yield Item(_("SMS codes"), senders.missing_settings(), _("Sent today: %(count)s of %(limit)s.") % usage)
    yield from _payments()
    yield from _trials()
    yield from _urgent_messages()
    if mini_program().id:
        yield Item(_("Mini-program"), _unset("WECHAT_APP_SECRET"), _("Without it, WeChat is told of no shipment."))
    yield Item(_("Parcel tracking"), _unset("KUAIDI100_KEY", "KUAIDI100_CUSTOMER", "PUBLIC_URL"))
    yield Item(_("Email"), _unset("EMAIL_URL"))
