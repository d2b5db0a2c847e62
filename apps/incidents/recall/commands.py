from typing import Any

from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from apps.cloud.purchases.models import Purchase
from apps.cloud.supply.models import Supply
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, ReasonForm, like, remark_field
from apps.core.errors import BusinessError
from apps.core.freezes import Freeze
from apps.core.scopes.domains import Domain
from apps.farm.harvest.models import OutputBatch
from apps.farm.harvest.surplus import take_off_sale
from apps.farm.production.models import ProductionBatch
from apps.incidents.affected import affected_by
from apps.incidents.freezing import lock_rows
from apps.incidents.lifecycle import open_incident
from apps.incidents.models import Incident
from apps.incidents.models.recalls import Recall
from apps.incidents.recall.ban import holds_recalled_goods
from apps.incidents.recall.forward import Route, Spread, Where
from apps.incidents.recall.shelves import Lot
from apps.trace.models import PublicWarning

RUN = "incidents.run_recall"
Flag = Freeze.Flag


def spread_url(lot: Lot) -> str:
    return reverse(f"admin:incidents_recall_{lot._meta.model_name}", args=[lot.pk])


class RecallForm(CommandForm):
    reason = remark_field(_("What is wrong (staff only)"), required=True)
    message = like(PublicWarning, "message")

    def prepare(self) -> None:
        self.fields["message"].label = _("What buyers and the public are told")
        if self.target:
            words = _("See whom this lot has reached")
            self.fields["message"].help_text = format_html(
                '<a class="fc-link" href="{}">{}</a>', spread_url(self.target), words
            )


def _also(lot: Lot) -> list[Any]:
    """What the incident's own links do not reach."""
    spread = Spread(lot)
    flash = {stop.order.pk for stop in spread.stops if stop.route == Route.FLASH}
    purchases = Purchase.objects.filter(batch__supply=lot).order_by("pk") if isinstance(lot, Supply) else ()
    return [
        *spread.skus,
        # Returned units become its stock.
        *([lot.source_sku_value] if isinstance(lot, Supply) and lot.source_sku_value not in spread.skus else ()),
        *spread.unsent_shop_orders,
        *(stop.line for stop in spread.stops if stop.line),
        *(purchase for purchase in purchases if purchase.order_id in flash),
    ]


def _to_lock(lot: Lot, also: list[Any]) -> list[Any]:
    return [row for row, flags in affected_by(lot, also) if flags or isinstance(row, ProductionBatch)]


def _lock_everything(ctx: Context, lot: Lot) -> None:
    lock_rows(ctx, _to_lock(lot, _also(lot)))


def _start(ctx: Context, lot: Lot, reason: str, flags: list[str], warning: PublicWarning) -> Recall:
    also = _also(lot)
    if not all(map(ctx.holds, _to_lock(lot, also))):  # Something was sold while the locks were being taken.
        raise errors.version_conflict()
    incident = open_incident(
        ctx,
        lot,
        event_type="recall",
        reason=reason,
        severity=Incident.Severity.CRITICAL,
        freeze_flags=flags,
        confirmed=True,
        also=also,
    )
    warning.created_at = ctx.now
    warning.save()
    recall = lot.recalls.create(incident=incident, warning=warning)
    ctx.emit("recall.started", recall)
    return recall


def is_recalled(lot: Lot) -> bool:
    return lot.recalls.filter(status__in=Recall.STANDING).exists()


STARTING: dict[str, Any] = {
    "label": _("Recall this lot"),
    "perm": RUN,
    "form": RecallForm,
    "hint": _("Opens an incident, freezes what is left, tells every buyer and warns on the public page, all at once."),
    "lock_first": _lock_everything,
    "danger": True,
}


@command("RECALL_OUTPUT", when=lambda batch: batch.qualified_qty > 0 and not is_recalled(batch), **STARTING)
def recall_output(ctx: Context, batch: OutputBatch, *, reason: str, message: str) -> Recall:
    warning = PublicWarning(output_batch=batch, lot_no=batch.output_no, goods=batch.goods, message=message)
    recall = _start(ctx, batch, reason, [Flag.ALLOCATION, Flag.SHIPPING], warning)
    on_sale = batch.allocations.exclude(sku=None).select_related("sku").order_by("-pk")
    # A SKU that is not locked has run out of this lot.
    held = [allocation for allocation in on_sale if allocation.sku and ctx.holds(allocation.sku)]
    recall.withdrawn_units = sum(take_off_sale(ctx, allocation, intact=True) for allocation in held)
    recall.store(ctx)
    return recall


@command("RECALL_SUPPLY", when=lambda supply: supply.delivered_qty > 0 and not is_recalled(supply), **STARTING)
def recall_supply(ctx: Context, supply: Supply, *, reason: str, message: str) -> Recall:
    """Its money is frozen too, so that the supplier is not paid for it meanwhile."""
    warning = PublicWarning(product=supply.product, lot_no=supply.supply_no, goods=supply.goods[:255], message=message)
    return _start(ctx, supply, reason, list(Flag.values), warning)


class FinishForm(CommandForm):
    remark = remark_field(_("What became of the goods, those in shop stock included"), required=True)


@command(
    "RECALL_FINISH",
    label=_("Finish the recall"),
    perm=RUN,
    form=FinishForm,
    hint=_("Its incident can then be closed. The goods stay off sale for good, and the public warning stays."),
    states=Recall.finish.sources,
    parents=("incident",),
    usual=True,
)
def finish_recall(ctx: Context, recall: Recall, *, remark: str) -> None:
    spread = Spread(recall.lot)
    waiting = [stop for stop in spread.stops if stop.where == Where.WAITING]
    unsent = [stop.order for stop in waiting if stop.route != Route.SHOP or holds_recalled_goods(stop.order)]
    if left := [*(f"{row} ({quantity})" for row, quantity in spread.unsold), *unsent]:
        message = _("%(row)s still holds recalled goods. Write them off, return or refund them first.")
        raise BusinessError("RECALLED_GOODS_LEFT", message % {"row": left[0]})
    recall.closing_remark = remark
    recall.finish(ctx)


@command(
    "RECALL_CALL_OFF",
    label=_("Call off the recall"),
    perm=RUN,
    form=ReasonForm,
    hint=_("For sound goods. The warning comes down and buyers are told. Closing the incident lifts the freezes."),
    states=Recall.call_off.sources,
    parents=("incident",),
    danger=True,
)
def call_off_recall(ctx: Context, recall: Recall, *, reason: str) -> None:
    concern = _("Recall %(recall)s would be called off: its warning comes down, and its goods can be sold and eaten.")
    ctx.ask_second_person(Domain.AGRICULTURE if recall.output_batch_id else Domain.CLOUD, concern, recall=recall)
    warning = ctx.lock_row(PublicWarning, recall.warning_id)
    warning.lifted_at, recall.closing_remark = ctx.now, reason
    warning.store(ctx)
    recall.call_off(ctx)
    ctx.emit("recall.called_off", recall)
