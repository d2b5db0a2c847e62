"""What a buyer is told before ordering. The order must bring it back, signed, and keeps a copy."""

from dataclasses import asdict, dataclass
from datetime import datetime, timedelta
from functools import lru_cache
from typing import Any, NamedTuple

from django.core import signing
from django.utils import translation
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.accounts.verification import require_verified_phone
from apps.cloud.activities.models import Batch, SettlementMode
from apps.cloud.activities.rules import Terms
from apps.cloud.purchases.models import Purchase, UserQuota
from apps.cloud.purchases.offers import batch_to_confirm
from apps.core.display import moment, percent
from apps.core.errors import BusinessError
from apps.core.records import direct

VALID_FOR = timedelta(minutes=10)
SALT = "flash-confirmation"


class Promises(NamedTuple):
    """Those of a batch's rules that the statements name."""

    expected_sale_days: int
    maturity_resolution_days: int
    pickup_days: int | None
    supports_shipping: bool
    supports_pickup: bool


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
        terms, rules = batch.terms, Promises._make(batch.rule_snapshot[name] for name in Promises._fields)
        statements = _statements(terms, rules, batch.choice_deadline_at, self.quantity, self.language)
        return {
            "quantity": self.quantity,
            "amount": batch.purchase_unit_price * self.quantity,
            "choice_deadline_at": batch.choice_deadline_at,
            "default_disposition": Purchase.Disposition.CONSIGN.value,
            "worst_case_payout": terms.worst_case_payout(self.quantity),
            "statements": list(statements),
            "shown_at": self.issued_at,
        }


def confirm(user: User, activity_sku_id: int, quantity: int, now: datetime) -> tuple[Confirmation, Batch]:
    """Can be asked for before the sale opens, so that a buyer may read it in peace."""
    batch = batch_to_confirm(activity_sku_id, quantity, now)
    require_eligible(user, batch)
    (quota,) = direct.select(UserQuota, activity_sku_id=activity_sku_id, user_id=user.pk) or [new_quota(user, batch)]
    require_quota(quota, quantity)
    return Confirmation(user.pk, batch.pk, quantity, translation.get_language(), now.isoformat()), batch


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


def require_eligible(user: User, batch: Batch) -> None:
    require_verified_phone(user, always=batch.rule_snapshot["requires_verified_phone"])


def require_quota(quota: UserQuota, quantity: int) -> None:
    if quantity > quota.left_qty:
        message = _("The limit is %(limit)s per buyer; you can order %(left)s more.")
        raise BusinessError("QUOTA_EXCEEDED", message % {"limit": quota.limit_qty, "left": quota.left_qty})


@lru_cache(maxsize=256)
def _statements(terms: Terms, rules: Promises, deadline: datetime, quantity: int, language: str) -> tuple[str, ...]:
    """A sale's whole crowd is told the same."""
    with translation.override(language):
        return _worded(terms, rules, deadline, quantity)


def _worded(terms: Terms, rules: Promises, deadline: datetime, quantity: int) -> tuple[str, ...]:
    values = {
        "deadline": moment(deadline),
        "days": rules.expected_sale_days,
        "grace": rules.maturity_resolution_days,
        "pickup_days": rules.pickup_days,
        "share": percent(terms.user_profit_rate),
        "mode": SettlementMode(terms.settlement_mode).label,
        "rate": percent(terms.buyback_rate),
        "paid": terms.unit_price * quantity,
        "worst": terms.worst_case_payout(quantity),
    }
    shipping = _("You can have them shipped home. Freight is extra, and that choice counts only once it is paid.")
    pickup = _("You can pick them up with a voucher, within %(pickup_days)s days of choosing so.")
    sentences = (
        _("Choose what happens to your goods before %(deadline)s, Beijing time. If you do not, they are consigned."),
        *([shipping] if rules.supports_shipping else []),
        *([pickup] if rules.supports_pickup else []),
        _("Consigned goods are on resale for %(days)s days, and settled at the latest %(grace)s days after that."),
        _("For resold units you get back what you paid, and holders share %(share)s of any profit. Payment: %(mode)s."),
        _("Unsold units are bought back, after review, at %(rate)s of what you paid."),
        _("If nothing is resold, you pay %(paid)s and get back %(worst)s. Rounding can move a payout by a fen or two."),
    )
    return tuple(sentence % values for sentence in sentences)
