"""Lowering the price at which a batch is resold, from the batch's own page."""

from copy import copy
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.catalog.commands.examining import examine
from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch
from apps.cloud.resale.upkeep import MANAGE
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.figures import Typed
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.core.display import money
from apps.core.history.audit import audited_values, write_audit
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import scoped
from apps.core.types.money import at_rate


class MarkdownForm(CommandForm):
    price = like(Sku, "price", label=_("New resale price"))
    reason = remark_field(_("Reason"), required=True)


def _effect(batch: Batch, typed: Typed) -> str:
    old, price = batch.resale_sku.price, Decimal(typed.get("price") or 0)
    if not 0 < price < old:
        return ""
    units = batch.remaining_qty if batch.resale_stock_id else batch.consign_qty
    sentence = _(
        "The price goes from ¥%(old)s to ¥%(new)s. If this batch's last %(units)s %(unit)s all sell, its holders'"
        " profit is up to ¥%(less)s lower for it. They still get their principal for each unit sold."
    )
    amounts = {"old": old, "new": price, "less": at_rate((old - price) * units, batch.user_profit_rate)}
    goods = {"units": units, "unit": batch.source_snapshot["unit_code"]}
    return sentence % (goods | {name: money(amount) for name, amount in amounts.items()})


def _is_not_theirs(user: Any, batch: Batch) -> bool:
    """It edits the SKU, which may also sell batches outside a narrower scope."""
    sku = scoped(user, Sku.objects.filter(pk=batch.resale_sku_id))
    return not (user.has_perm("catalog.change_sku") and sku.exists())


@command(
    "CW_RESALE_MARKDOWN",
    label=_("Mark down"),
    perm=MANAGE,
    domain="cloud",
    form=MarkdownForm,
    hint=_("It applies to every batch that this resale SKU sells. A price below a flash price needs a second person."),
    states=[Batch.Status.SALE_ENDED, Batch.Status.AWAITING_CHOICE, Batch.Status.CONSIGNING],
    hidden_from=_is_not_theirs,
    parents=("resale_sku",),
    figures=_effect,
    done=lambda request, batch: _("The resale price is now ¥%(price)s.") % {"price": money(batch.resale_sku.price)},
)
def mark_down(ctx: Context, batch: Batch, *, price: Decimal, reason: str) -> None:
    if ctx.actor and _is_not_theirs(ctx.actor, batch):
        raise errors.forbidden()
    sku = batch.resale_sku
    if price >= sku.price:
        message = _("A markdown must be below today's price, which is ¥%(price)s.")
        raise errors.invalid(message % {"price": money(sku.price)})
    edited, before = copy(sku), audited_values(sku)
    edited.price = price
    examine(ctx, edited, sku)
    if ctx.concerns:
        concern = _(
            "Its price today is %(price)s. For a unit that does not sell, the platform pays %(buyback)s instead."
        )
        ctx.ask_second_person(Domain.CLOUD, concern, price=money(sku.price), buyback=money(batch.terms.buyback_pool(1)))
    sku.price = price
    sku.store(ctx)
    sku.announce_edit(ctx)
    write_audit(ctx, sku, before, audited_values(sku))
