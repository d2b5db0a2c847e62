from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.cloud.settlement import freezing
from apps.cloud.settlement.freezing import frozen_by_hand
from apps.cloud.settlement.models import LedgerRow
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm
from apps.wallets.models import Direction

BY_HAND: dict[str, Any] = {"perm": "settlement.freeze_settlement", "form": ReasonForm, "domain": "finance"}
FREEZE: dict[str, Any] = {**BY_HAND, "label": _("Freeze"), "danger": True}
UNFREEZE: dict[str, Any] = {
    **BY_HAND,
    "label": _("Unfreeze"),
    "hint": _("What was held back goes on within a minute, unless something else still freezes it."),
    "when": frozen_by_hand,
}


@command(
    "CW_BATCH_FREEZE",
    hint=_("Its goods go off sale. No settlement, buyback or posting runs for it, and its merchant is not paid."),
    when=lambda batch: not frozen_by_hand(batch),
    parents=("resale_sku",),
    **FREEZE,
)
def freeze_batch(ctx: Context, batch: Batch, *, reason: str) -> None:
    freezing.freeze(ctx, batch, reason=reason)


@command("CW_BATCH_UNFREEZE", parents=("resale_sku",), **UNFREEZE)
def unfreeze_batch(ctx: Context, batch: Batch, *, reason: str) -> None:
    freezing.unfreeze(ctx, batch)


@command(
    "CW_HOLDING_FREEZE",
    hint=_("It keeps earning its share, but nothing is posted to its holder, and its buyback waits."),
    when=lambda holding: not frozen_by_hand(holding),
    **FREEZE,
)
def freeze_holding(ctx: Context, holding: Holding, *, reason: str) -> None:
    freezing.freeze(ctx, holding, reason=reason)


@command("CW_HOLDING_UNFREEZE", **UNFREEZE)
def unfreeze_holding(ctx: Context, holding: Holding, *, reason: str) -> None:
    freezing.unfreeze(ctx, holding)


@command(
    "CW_LEDGER_FREEZE",
    hint=_("It is not posted until it is unfrozen."),
    states=LedgerRow.freeze.sources,
    when=lambda row: row.direction == Direction.CREDIT,
    **FREEZE,
)
def freeze_ledger_row(ctx: Context, row: LedgerRow, *, reason: str) -> None:
    freezing.freeze(ctx, row, reason=reason)


@command("CW_LEDGER_UNFREEZE", states=[LedgerRow.Status.FROZEN], **UNFREEZE)
def unfreeze_ledger_row(ctx: Context, row: LedgerRow, *, reason: str) -> None:
    freezing.unfreeze(ctx, row)


@command("SYS_CW_HOLDING_FOLLOW_FREEZE", label=_("Follow its freezes"), perm=SYSTEM)
def follow_holding_freezes(ctx: Context, holding: Holding) -> None:
    freezing.follow_freezes(ctx, holding)


@command("SYS_CW_LEDGER_FOLLOW_FREEZE", label=_("Follow its freezes"), perm=SYSTEM)
def follow_ledger_freezes(ctx: Context, row: LedgerRow) -> None:
    freezing.follow_freezes(ctx, row)
