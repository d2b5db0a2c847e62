from dataclasses import dataclass
from decimal import Decimal
from typing import Any, Protocol

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.cloud.payables.models import Adjustment
from apps.core.commands import Context
from apps.core.types.money import ZERO

Type, Cause = Adjustment.Type, Adjustment.Cause
# What can be asked for: a reversal by its grounds, the others by their type.
ACTIONS: dict[str, Any] = {
    Cause.DUPLICATE: _("Reverse: it was paid twice"),
    Cause.WRONG: _("Reverse: it was posted in error"),
    Cause.REVOKED: _("Reverse: the buyer's payment was revoked"),
    Type.SUPPLEMENT: _("Supplement what is missing"),
    Type.UNFREEZE: _("Unfreeze"),
    Type.VOID: _("Void it before it is paid"),
}


@dataclass(frozen=True)
class Plan:
    due: Decimal
    recorded: Decimal
    debit: Decimal = ZERO
    credit: Decimal = ZERO


class Target(Protocol):
    row: Any

    def plans(self) -> dict[str, Plan]:
        """What each action that is possible now would do. It only reads."""

    def locked(self, ctx: Context) -> "Target": ...

    def apply(self, ctx: Context, adjustment: Adjustment, plan: Plan) -> int | None:
        """Returns the id of the row that it wrote, if any."""


def was_paid_twice(row: models.Model) -> bool:
    done = Adjustment.objects.filter(cause=Cause.DUPLICATE, status=Adjustment.Status.EXECUTED)
    return done.filter(**{Adjustment.column_for(row): row}).exists()
