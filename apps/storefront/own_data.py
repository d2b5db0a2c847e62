"""All that is on record about a buyer, as a workbook. Columns are named one by one, so nothing internal gets in."""

from collections.abc import Iterator
from typing import Any

from django.apps import apps
from django.contrib.admin.utils import get_fields_from_path
from django.core import signing
from django.db import models
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from django.utils.translation import pgettext

from apps.accounts.models import Merchant, User
from apps.catalog.models import Product, goods_name
from apps.core.scopes.filter import scoped
from apps.core.spreadsheets.writing import workbook_bytes
from apps.places.regions import full_name

LINK_SECONDS = 600
SALT = "own-data"
RECEIVER = "receiver_name receiver_phone receiver_address"
AMOUNTS = "goods_amount freight_amount subsidy_amount pay_amount refunded_amount"
RIGHT = "right_no product_name promised_qty promised_unit delivered_qty term_start_at term_end_at status"
SHEETS = {
    "accounts.User": "username name phone verified_phone email confirmed_email date_joined last_login",
    "orders.Address": "name phone district_code detail is_default",
    "orders.Order": f"order_no created_at merchant__name status {AMOUNTS} {RECEIVER} note",
    "orders.OrderLine": "order__order_no sku_snapshot quantity unit_price subsidy_amount paid_amount refunded_qty",
    "orders.AfterSale": "after_sale_no order__order_no created_at kind amount reason tracking_no status",
    "fulfillment.Fulfillment": f"fulfillment_no order__order_no goods_name planned_qty unit_name {RECEIVER} status",
    "fulfillment.Package": "fulfillment__fulfillment_no carrier_name tracking_no shipped_at received_at status",
    "payments.Payment": "payment_no created_at subject method amount refunded_amount status",
    "wallets.Bill": "bill_no created_at bill_type amount balance_after business_no",
    "wallets.Withdrawal": "withdrawal_no created_at amount account_type account_name account_no bank_name status",
    "purchases.Holding": "holding_no batch__source_snapshot initial_qty total_principal returned_principal status",
    "settlement.LedgerRow": "ledger_no holding__holding_no created_at ledger_type direction amount ledger_status",
    "land.LandOrder": RIGHT,
    "adoption.AdoptionOrder": RIGHT,
    "orders.UserCoupon": "name amount min_spend valid_to status",
    "orders.CartLine": "sku__product__name sku__name quantity",
    "notifications.Message": "sent_at content_snapshot",
    "storefront.Consent": "agreement__kind agreement__edition created_at",
}
IN_WORDS: dict[str, Any] = {
    "district_code": full_name,
    "sku_snapshot": goods_name,
    "source_snapshot": goods_name,
    "content_snapshot": lambda content: f"{content['title']} {content.get('body', '')}",
}
# Sent to the buyer, in the shop. Other channels repeat these.
ONLY = {"notifications.Message": {"channel": "inbox"}}


def _cell(column: models.Field, value: Any) -> Any:
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    if value and column.name in IN_WORDS:
        return IN_WORDS[column.name](value)
    return dict(column.flatchoices).get(value, value) if column.choices else value


def _title(column: models.Field) -> Any:
    titles = {
        "district_code": _("Region"),
        "sku_snapshot": _("product"),
        "source_snapshot": _("product"),
        "content_snapshot": _("Text"),
        "fulfillment_no": _("Delivery number"),
        "holding_no": _("Consignment number"),
    }
    # Several tables call theirs just that.
    own = column.model._meta.verbose_name if column.name == "name" and column.model in (Merchant, Product) else None
    return capfirst(titles.get(column.name) or own or column.verbose_name)


def _sheet_name(label: str) -> Any:
    """As the shop calls it."""
    names = {
        "fulfillment.Fulfillment": _("My deliveries"),
        "purchases.Holding": _("My consignments"),
        "settlement.LedgerRow": pgettext("shop", "Payouts"),
        "wallets.Bill": _("Changes of the balance"),
    }
    return names.get(label) or capfirst(apps.get_model(label)._meta.verbose_name_plural)


def _sheets(user: User) -> Iterator[tuple[Any, list[Any], Any]]:
    for label, names in SHEETS.items():
        model, paths = apps.get_model(label), names.split()
        columns = [get_fields_from_path(model, path)[-1] for path in paths]
        rows = scoped(user, model._default_manager.filter(**ONLY.get(label, {}))).order_by("pk").values_list(*paths)
        yield (
            _sheet_name(label),
            [*map(_title, columns)],
            ([*map(_cell, columns, r)] for r in rows),
        )
    yield (
        _("WeChat"),
        [_("Type"), "OpenID"],
        [(one.get_kind_display(), one.openid) for one in user.wechat_identities.all()],
    )


def workbook(user: User) -> bytes:
    return workbook_bytes(_sheets(user))


def sign(user: User, language: str) -> str:
    """WeChat saves no file, so the link must work in another browser. A new password ends it."""
    return signing.dumps([user.pk, user.get_session_auth_hash()[:16], language], salt=SALT)


def read(token: str) -> tuple[User, str] | None:
    try:
        pk, mark, language = signing.loads(token, salt=SALT, max_age=LINK_SECONDS)
    except signing.BadSignature:
        return None
    user = User.objects.filter(pk=pk, is_active=True).first()
    return (user, language) if user and user.get_session_auth_hash()[:16] == mark else None
