"""Lowering the price at which a batch is resold, from the batch's own page."""

from copy import copy
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.catalog.commands.examining import examine
from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.figures import Typed
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.core.display import money
from apps.core.history.audit import audited_values, write_audit
from apps.core.scopes.filter import scoped


class MarkdownForm(CommandForm):
    price = like(Sku, "price", label=_("New resale price"))
    reason = remark_field(_("Reason"), required=True)


def _require_lower(sku: Sku, price: Decimal) -> None:
    if price >= sku.price:
        raise errors.invalid(
            _("A markdown must be below today's price, which is ¥%(price)s.") % {"price": money(sku.price)}
        )


def _for_each_unit(batch: Batch, typed: Typed) -> str:
    if not (price := typed.get("price")):
        return ""
    price, terms = Decimal(price), batch.terms
    _require_lower(batch.resale_sku, price)
    figures = {"old": batch.resale_sku.price, "new": price, "buyback": terms.buyback_pool(1)}
    figures |= {f"paid_{name}": terms.unit_price + terms.profit_pool(1, figures[name]) for name in ("old", "new")}
    sentence = _(
        "The price goes from ¥%(old)s to ¥%(new)s. A unit that sells then earns its holders ¥%(paid_new)s, not"
        " ¥%(paid_old)s. One that is bought back earns them ¥%(buyback)s."
    )
    return sentence % {name: money(amount) for name, amount in figures.items()}


def _is_not_theirs(user: Any, batch: Batch) -> bool:
    """The SKU may also sell batches outside a narrower scope."""
    return not scoped(user, Sku.objects.filter(pk=batch.resale_sku_id)).exists()


@command(
    "CW_RESALE_MARKDOWN",
    label=_("Mark down"),
    perm="catalog.change_sku",
    domain="cloud",
    form=MarkdownForm,
    hint=_("It applies to every batch that this resale SKU sells. A price below a flash price needs a second person."),
    states=[Batch.Status.SALE_ENDED, Batch.Status.AWAITING_CHOICE, Batch.Status.CONSIGNING],
    hidden_from=_is_not_theirs,
    parents=("resale_sku",),
    figures=_for_each_unit,
)
def mark_down(ctx: Context, batch: Batch, *, price: Decimal, reason: str) -> None:
    if ctx.actor and _is_not_theirs(ctx.actor, batch):
        raise errors.forbidden()
    sku = batch.resale_sku
    _require_lower(sku, price)
    edited, before = copy(sku), audited_values(sku)
    edited.price = price
    examine(ctx, edited, sku)
    sku.price = price
    sku.store(ctx)
    sku.announce_edit(ctx)
    write_audit(ctx, sku, before, audited_values(sku))
