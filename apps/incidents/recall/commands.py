from typing import Any

from django import forms
from django.db.models import QuerySet
from django.urls import reverse
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from apps.catalog.lots import FREEZABLE, RECALLED_LOTS
from apps.catalog.models import Lot, Product
from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Purchase
from apps.cloud.supply.models import Supply
from apps.core import errors
from apps.core.background.marks import mark
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, ReasonForm, like, remark_field
from apps.core.errors import BusinessError
from apps.core.freezes import Freeze
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import scoped
from apps.farm.harvest.models import OutputBatch
from apps.farm.production.models import ProductionBatch
from apps.incidents.affected import Affected, affected_by
from apps.incidents.freezing import lock_rows
from apps.incidents.lifecycle import open_incident
from apps.incidents.models import Incident
from apps.incidents.models.plans import PlanVersion
from apps.incidents.models.recalls import RUN, Recall, RecallClaim
from apps.incidents.plans.progress import follow
from apps.incidents.recall.closing import missing
from apps.incidents.recall.dues import dues
from apps.incidents.recall.forward import Route, Spread, Where
from apps.incidents.recall.kin import lot_of, record_of
from apps.trace.models import PublicWarning

Flag = Freeze.Flag


def spread_url(record: Any) -> str:
    return reverse(f"admin:incidents_recall_{record._meta.model_name}", args=[record.pk])


class RecallForm(CommandForm):
    reason = remark_field(_("What is wrong (staff only)"), required=True)
    message = like(PublicWarning, "message")
    ends_on_result = True

    def prepare(self) -> None:
        self.fields["message"].label = _("What buyers and the public are told")
        if self.target:
            words = _("See whom this lot has reached")
            self.fields["message"].help_text = format_html(
                '<a class="fc-link" href="{}">{}</a>', spread_url(self.target), words
            )


def _also(spread: Spread) -> list[Any]:
    """What the incident's own links do not reach."""
    flash = {stop.order.pk for stop in spread.paid_stops if stop.route == Route.FLASH}
    purchases = Purchase.objects.filter(batch__lot__in=spread.family).order_by("pk")
    return [
        *spread.supplies,
        *(stop.line for stop in spread.stops if stop.line),
        *(purchase for purchase in purchases if purchase.order_id in flash),
    ]


def _to_lock(record: Any, spread: Spread) -> list[Any]:
    """Also the locks under which the lots' units are sold and shipped, so that nobody is half way through that."""
    return [
        *(row for row, flags in affected_by(record, _also(spread)) if flags or isinstance(row, ProductionBatch)),
        *(stop.order for stop in spread.stops if stop.where in (Where.UNPAID, Where.WAITING)),
        *(stock.sku for stock in spread.stocks),
        *spread.lots,
    ]


def _lock_everything(ctx: Context, record: Any) -> None:
    if lot := lot_of(record):
        lock_rows(ctx, _to_lock(record, Spread(lot)))


def _start(ctx: Context, record: Any, reason: str, warning: PublicWarning, **origin: Any) -> Recall:
    spread = Spread(lot_of(record))
    if not all(map(ctx.holds, _to_lock(record, spread))):  # Something was sold while the locks were being taken.
        raise errors.version_conflict()
    # A supply's money is frozen too, so that its supplier is not paid for it meanwhile.
    flags = Flag.values if spread.supplies.exists() else [Flag.ALLOCATION, Flag.SHIPPING]
    incident = open_incident(
        ctx,
        record,
        event_type="recall",
        reason=reason,
        severity=Incident.Severity.CRITICAL,
        freeze_flags=flags,
        confirmed=True,
        # Its holders' money must flow, so the batches' settlement is not frozen.
        found=[
            Affected(row, tuple(flag for flag in obeyed if flag != Flag.POSTING or not isinstance(row, Batch)))
            for row, obeyed in affected_by(record, _also(spread))
        ],
    )
    lots = ctx.lock(Lot.objects.filter(pk__in=[lot.pk for lot in spread.lots]))
    Lot.recall.take_all(ctx, [lot for lot in lots if not lot.is_recalled])
    warning.lot_no, warning.goods, warning.created_at = spread.lot.lot_no, spread.lot.goods, ctx.now
    warning.save()
    recall = Recall.objects.create(lot=spread.lot, incident=incident, warning=warning, **origin)
    recall.lots.set(spread.lots)
    mark(RECALLED_LOTS, [lot.pk for lot in lots], ctx.now)
    ctx.emit("recall.started", recall)
    return recall


def is_recalled(record: Any) -> bool:
    return Lot.objects.filter(pk=record.lot_id, status=Lot.Status.RECALLED).exists()


STARTING: dict[str, Any] = {
    "label": _("Recall this lot"),
    "perm": RUN,
    "form": RecallForm,
    "hint": _(
        "Opens an incident, stops what is left of this lot, tells every buyer and warns the public, all at once."
    ),
    "lock_first": _lock_everything,
    "danger": True,
}


@command("RECALL_OUTPUT", when=lambda batch: batch.qualified_qty > 0 and not is_recalled(batch), **STARTING)
def recall_output(ctx: Context, batch: OutputBatch, *, reason: str, message: str) -> Recall:
    return _start(ctx, batch, reason, PublicWarning(output_batch=batch, message=message), output_batch=batch)


@command("RECALL_SUPPLY", when=lambda supply: supply.delivered_qty > 0 and not is_recalled(supply), **STARTING)
def recall_supply(ctx: Context, supply: Supply, *, reason: str, message: str) -> Recall:
    return _start(ctx, supply, reason, PublicWarning(product=supply.product, message=message), supply=supply)


@command("RECALL_LOT", states=Lot.recall.sources, when=lambda lot: lot.origin not in FREEZABLE, **STARTING)
def recall_lot(ctx: Context, lot: Lot, *, reason: str, message: str) -> Recall:
    """Of a seller's stock. A harvest or a supply is recalled on its own page, within its own scope."""
    product = Product.objects.get(skus=lot.origin_id)
    return _start(ctx, lot, reason, PublicWarning(product=product, message=message))


def _of_merchants() -> QuerySet[Lot]:
    """A supply that has delivered nothing is cancelled instead."""
    return Lot.objects.exclude(origin=Lot.Origin.HARVEST).exclude(supplies__delivered_qty=0)


class OwnLotForm(RecallForm):
    lot = forms.ModelChoiceField(_of_merchants().filter(status=Lot.Status.SOUND).order_by("-pk"), label=_("lot"))
    field_order = ("lot",)


@command(
    "RECALL_OWN_LOT",
    label=_("Recall a lot of ours"),
    perm="incidents.recall_own_lot",
    form=OwnLotForm,
    hint=_(
        "Its sale stops, its buyers are told, and their refunds are taken from your money. Only the platform can call"
        " it off. For goods in the cloud warehouse, the platform confirms it first."
    ),
    danger=True,
    rare=False,
)
def recall_own_lot(ctx: Context, *, lot: Lot, reason: str, message: str) -> Recall:
    if not scoped(ctx.user, _of_merchants()).filter(pk=lot.pk).exists():
        raise errors.not_found()
    record = record_of(lot)
    _lock_everything(ctx, record)
    lot, supply = ctx.lock_row(Lot, lot.pk), record if isinstance(record, Supply) else None
    if lot.is_recalled:
        raise errors.illegal_state(lot)
    if Spread(lot).supplies.exists():  # That stops the platform's own sales, and costs it money.
        concern = _("%(merchant)s asks to recall lot %(lot)s, which is in the cloud warehouse.")
        ctx.ask_second_person(Domain.CLOUD, concern, merchant=lot.merchant, lot=lot)
    product = supply.product if supply else Product.objects.get(skus=lot.origin_id)
    return _start(ctx, record, reason, PublicWarning(product=product, message=message), supply=supply)


def _lock_plans(ctx: Context, recall: Recall) -> None:
    ctx.lock_row(Incident, recall.incident_id)
    ctx.lock(PlanVersion.objects.filter(incident=recall.incident_id, status=PlanVersion.Status.APPROVED))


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
    lock_first=_lock_plans,
    usual=True,
)
def finish_recall(ctx: Context, recall: Recall, *, remark: str) -> None:
    spread = Spread(recall.lot)
    found = dues(spread).values()
    if left := missing(spread, found):
        raise BusinessError(left[0].code, " ".join(refusal.message for refusal in left[:5]))
    recall.closing_remark = remark
    recall.finish(ctx)
    if found and recall.incident.status in Incident.UNRESOLVED:  # Serving its buyers has remedied it.
        follow(ctx, recall.incident)


@command(
    "RECALL_CALL_OFF",
    label=_("Call off the recall"),
    perm=RUN,
    form=ReasonForm,
    hint=_(
        "For sound goods. The warning comes down and buyers are told. Closing the incident lifts the freezes."
        " Refunds and write-offs stand, and a flash sale or a consignment that the recall ended does not start again."
        " Its holders still get their whole purchase price, at the platform's cost and not the supplier's."
    ),
    states=Recall.call_off.sources,
    parents=("incident",),
    danger=True,
)
def call_off_recall(ctx: Context, recall: Recall, *, reason: str) -> None:
    concern = _("Recall %(recall)s would be called off: its warning comes down, and its goods can be sold and eaten.")
    ctx.ask_second_person(
        Domain.AGRICULTURE if recall.output_batch_id else Domain.CLOUD if recall.supply_id else Domain.SHOP,
        concern,
        recall=recall,
    )
    warning = ctx.lock_row(PublicWarning, recall.warning_id)
    warning.lifted_at, recall.closing_remark = ctx.now, reason
    warning.store(ctx)
    recall.call_off(ctx)
    RecallClaim.void.take_all(ctx, list(recall.claims.filter(status=RecallClaim.Status.WAITING)))
    lots = ctx.lock(Lot.objects.filter(pk__in=list(recall.lots.values_list("pk", flat=True))))
    Lot.clear.take_all(ctx, [lot for lot in lots if not lot.recalled_by.filter(status__in=Recall.STANDING).exists()])
    ctx.emit("recall.called_off", recall)
