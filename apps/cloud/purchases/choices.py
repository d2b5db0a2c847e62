"""What every choice of a disposition has in common. The purchase must be locked."""

from datetime import datetime

from django.utils.translation import gettext as _

from apps.cloud.activities.dispositions import open_points
from apps.cloud.purchases.models import Purchase
from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError

Disposition = Purchase.Disposition


def offered(purchase: Purchase) -> list[str]:
    kinds = (Disposition.SHIPPING, Disposition.PICKUP, Disposition.CONSIGN)
    return [kind.value for kind in kinds if purchase.rule_snapshot[f"supports_{kind.value}"]]


def open_choices(purchase: Purchase, now: datetime) -> list[str]:
    is_open = purchase.status == Purchase.Status.AWAITING_CHOICE and now < purchase.choice_deadline_at
    kinds = offered(purchase) if is_open else []
    return [kind for kind in kinds if kind != Disposition.PICKUP or open_points(purchase.activity_product)]


def require_choice(ctx: Context, purchase: Purchase, disposition: str, choice_version: int | None = None) -> None:
    if choice_version not in (None, purchase.choice_version):
        raise errors.version_conflict()
    if disposition not in offered(purchase):
        raise errors.invalid(_("This sale does not offer that for these goods."))
    if ctx.now >= purchase.choice_deadline_at:
        raise BusinessError("CHOICE_CLOSED", _("The time to choose has passed, so the goods are consigned."))


def record_choice(ctx: Context, purchase: Purchase, disposition: str, chosen_by: str = Purchase.Choice.USER) -> None:
    """The caller moves the units and takes the purchase's transition."""
    purchase.disposition, purchase.choice_status = disposition, chosen_by
    purchase.choice_at, purchase.choice_operator_type = ctx.now, ctx.operator["operator_type"]
    purchase.choice_version += 1
    ctx.emit("purchase.chosen", purchase)
