"""When a right gets too little, too late."""

from collections.abc import Sequence
from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.core.commands import SYSTEM, Context, command
from apps.core.scopes.domains import Domain
from apps.farm.harvest import delivery, shortfalls
from apps.farm.harvest.allocating import make_up
from apps.farm.harvest.commands.allocation import ALLOCATE
from apps.farm.harvest.forms.allocation import MakeUpForm, ReshipForm
from apps.farm.harvest.models import OutputAllocation, OutputBatch, Shortfall
from apps.farm.harvest.models.allocations import RIGHT_KEYS
from apps.farm.rights.kinds import right_models
from apps.fulfillment.models import Package
from apps.fulfillment.parcels import can_come_back


@command("SYS_OUTPUT_SHORTFALL", label=_("Find shortfalls and delays"), perm=SYSTEM)
def report_shortfalls(ctx: Context, *, business_type: str, kind: str, ids: Sequence[int]) -> None:
    shortfalls.report(ctx, right_models()[business_type], kind, ids)


@command("SYS_OUTPUT_SHORTFALL_SETTLE", label=_("Settle shortfalls and delays that are over"), perm=SYSTEM)
def settle_shortfalls(ctx: Context, *, ids: Sequence[int]) -> None:
    over = list(shortfalls.overcome(ctx.now).filter(pk__in=ids).values_list("pk", flat=True))
    rows = ctx.lock(Shortfall.objects.filter(pk__in=over, status=Shortfall.Status.OPEN))
    for row in rows:
        row.settled_at, row.live_key = ctx.now, None
        ctx.emit("harvest.settled", row)
    Shortfall.settle.take_all(ctx, rows)


@command(
    "OUTPUT_MAKE_UP",
    label=_("Make up from other output"),
    perm=ALLOCATE,
    form=MakeUpForm,
    hint=_("Agree it with the buyer first if the produce is not the same."),
    states=Shortfall.settle.sources,
    parents=("land_order", "adoption_order"),
    usual=True,
)
def make_up_shortfall(
    ctx: Context, shortfall: Shortfall, *, batch: OutputBatch, reason: str, quantity: Decimal | None = None
) -> OutputAllocation:
    assert shortfall.right
    return make_up(ctx, shortfall.right, batch, quantity)


def _replaceable(package: Package) -> bool:
    gone = package.status == Package.Status.RETURNED or can_come_back(package)
    return package.fulfillment.business_type in RIGHT_KEYS and gone and not delivery.replacement_of(package).exists()


@command(
    "OUTPUT_RESHIP",
    label=_("Replace the parcel"),
    perm=ALLOCATE,
    form=ReshipForm,
    hint=_("For a parcel that is lost or damaged. The buyer gets a new delivery, and pays no freight for it."),
    states=Package.take_back.sources | [Package.Status.RETURNED],
    when=_replaceable,
    parents=("fulfillment__order", "fulfillment"),
)
def reship_parcel(ctx: Context, package: Package, *, batch: OutputBatch, reason: str) -> OutputAllocation:
    concern = _("%(buyer)s would get the goods of parcel %(parcel)s a second time, free of charge.")
    ctx.ask_second_person(Domain.AGRICULTURE, concern, buyer=package.fulfillment.user, parcel=package)
    return delivery.reship(ctx, package, batch, reason=reason)
