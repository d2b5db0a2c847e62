"""What a buyer is told before ordering. The order must bring it back, signed, and keeps a copy."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from typing import Any

from django.core import signing
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext as _

from apps.accounts.models import Merchant, User
from apps.accounts.verification import require_verified_phone
from apps.catalog.models import Product
from apps.catalog.models.products import goods_name
from apps.cloud.activities.models import Batch
from apps.cloud.activities.queries import visible_activities
from apps.cloud.purchases.models import Purchase, UserQuota
from apps.core import errors
from apps.core.display import moment, percent
from apps.core.errors import BusinessError
from apps.core.records import direct
from apps.orders.paying import no_longer_sold

VALID_FOR = timedelta(minutes=10)
SELLER_OF_ENABLED_PRODUCT = f"SELECT merchant_id FROM {Product._meta.db_table} WHERE id = %s AND is_active"
SALT = "flash-confirmation"


@dataclass(frozen=True)
class Confirmation:
    user_id: int
    batch_id: int
    quantity: int
    language: str
    issued_at: str

    @property
    def expires_at(self) -> datetime:
        return datetime.fromisoformat(self.issued_at) + VALID_FOR

    def sign(self) -> str:
        return signing.Signer(salt=SALT).sign_object(asdict(self))

    def disclosure(self, batch: Batch) -> dict[str, Any]:
        with translation.override(self.language):
            statements = _statements(batch, self.quantity)
        return {
            "quantity": self.quantity,
            "amount": batch.purchase_unit_price * self.quantity,
            "choice_deadline_at": batch.choice_deadline_at,
            "default_disposition": Purchase.Disposition.CONSIGN.value,
            "worst_case_payout": batch.terms.worst_case_payout(self.quantity),
            "statements": statements,
            "shown_at": self.issued_at,
        }


def confirm(user: User, activity_sku_id: int, quantity: int, now: datetime) -> tuple[Confirmation, Batch]:
    """Can be asked for before the sale opens, so that a buyer may read it in peace."""
    if not (found := _visible_batch(activity_sku_id, now)):
        raise errors.not_found()
    (batch,) = found
    require_open(batch, max(now, batch.sale_start_at))
    require_eligible(user, batch)
    require_units(batch.activity_available_qty, quantity)
    (quota,) = direct.select(UserQuota, activity_sku_id=activity_sku_id, user_id=user.pk) or [new_quota(user, batch)]
    require_quota(quota, quantity)
    return Confirmation(user.pk, batch.pk, quantity, translation.get_language(), now.isoformat()), batch


@direct.prepared
def _visible_batch(activity_sku_id: int, now: datetime) -> QuerySet[Batch]:
    return Batch.objects.filter(activity_sku=activity_sku_id, activity__in=visible_activities(now))


def read_token(token: str, user: User, now: datetime) -> Confirmation:
    refusal = BusinessError("INVALID_CONFIRMATION", _("This confirmation is not valid. Ask for a new one."), status=400)
    try:
        confirmation = Confirmation(**signing.Signer(salt=SALT).unsign_object(token))
    except signing.BadSignature:
        raise refusal from None
    if confirmation.user_id != user.pk:
        raise refusal
    if now >= confirmation.expires_at:
        raise BusinessError("CONFIRMATION_EXPIRED", _("This confirmation has expired. Ask for a new one."))
    return confirmation


def new_quota(user: User, batch: Batch) -> UserQuota:
    return UserQuota(activity_sku_id=batch.activity_sku_id, user=user, limit_qty=batch.rule_snapshot["per_user_limit"])


def require_open(batch: Batch, now: datetime) -> None:
    if batch.status != Batch.Status.ON_SALE or now >= batch.sale_end_at:
        raise BusinessError("SALE_ENDED", _("This sale has ended."))
    if now < batch.sale_start_at:
        raise BusinessError(
            "SALE_NOT_STARTED", _("This sale starts at %(time)s.") % {"time": moment(batch.sale_start_at)}
        )


def require_eligible(user: User, batch: Batch) -> None:
    require_verified_phone(user, always=batch.rule_snapshot["requires_verified_phone"])
    # A disabled SKU may only have been rebuilt, so it does not end the sale.
    seller = direct.Subquery(SELLER_OF_ENABLED_PRODUCT, [batch.source_product_id])
    if not direct.select(Merchant, only=("is_active",), id=seller, is_active=True):
        raise no_longer_sold(goods_name(batch.source_snapshot))


def require_units(left: int, quantity: int) -> None:
    if not left:
        raise BusinessError("SOLD_OUT", _("Sold out."))
    if quantity > left:
        raise BusinessError("INSUFFICIENT_STOCK", _("Only %(left)s are left.") % {"left": left})


def require_quota(quota: UserQuota, quantity: int) -> None:
    if quantity > quota.left_qty:
        message = _("The limit is %(limit)s per buyer; you can order %(left)s more.")
        raise BusinessError("QUOTA_EXCEEDED", message % {"limit": quota.limit_qty, "left": quota.left_qty})


def _statements(batch: Batch, quantity: int) -> list[str]:
    rules = batch.rule_snapshot
    values = {
        "deadline": moment(batch.choice_deadline_at),
        "days": rules["expected_sale_days"],
        "grace": rules["maturity_resolution_days"],
        "pickup_days": rules["pickup_days"],
        "share": percent(batch.user_profit_rate),
        "mode": batch.get_settlement_mode_display(),
        "rate": percent(batch.buyback_rate),
        "paid": batch.purchase_unit_price * quantity,
        "worst": batch.terms.worst_case_payout(quantity),
    }
    shipping = _("You can have them shipped home. Freight is extra, and that choice counts only once it is paid.")
    pickup = _("You can pick them up with a voucher, within %(pickup_days)s days of choosing so.")
    sentences = (
        _("Choose what happens to your goods before %(deadline)s, Beijing time. If you do not, they are consigned."),
        *([shipping] if rules["supports_shipping"] else []),
        *([pickup] if rules["supports_pickup"] else []),
        _("Consigned goods are on resale for %(days)s days, and settled at the latest %(grace)s days after that."),
        _("For resold units you get back what you paid, and holders share %(share)s of any profit. Payment: %(mode)s."),
        _("Unsold units are bought back, after review, at %(rate)s of what you paid."),
        _("If nothing is resold, you pay %(paid)s and get back %(worst)s. Rounding can move a payout by a fen or two."),
    )
    return [sentence % values for sentence in sentences]
