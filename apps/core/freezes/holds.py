"""Placing, lifting and obeying freezes. Whoever places or checks one holds the lock of its target."""

from collections.abc import Collection
from typing import TYPE_CHECKING

from django.db import models
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.core.errors import BusinessError
from apps.core.freezes.bans import BANS, require_unbanned
from apps.core.freezes.models import Freeze
from apps.core.records import direct

if TYPE_CHECKING:
    from apps.core.commands import Context


def place_freeze(
    ctx: "Context", target: models.Model, flag: str, *, reason: str, source: models.Model | None = None
) -> None:
    """Placing the same source's freeze again changes nothing."""
    who = {**_columns("target", target), "flag": str(flag), **_columns("source", source)}
    values = {**who, "reason": reason[:255], "placed_by_id": ctx.operator["operator_id"], "created_at": ctx.now}
    Freeze.objects.get_or_create(live_key=":".join(map(str, who.values())), defaults=values)


def lift_freezes(ctx: "Context", *, source: models.Model | None = None, target: models.Model | None = None) -> int:
    """Lift what `source` placed, or else what staff placed on `target` by hand. Returns how many."""
    assert source or target
    live = Freeze.objects.filter(lifted_at=None, **_columns("source", source))
    if target:
        live = live.filter(**_columns("target", target))
    lifted = {"lifted_at": ctx.now, "updated_at": ctx.now, "lifted_by_id": ctx.operator["operator_id"]}
    return live.update(live_key=None, version=models.F("version") + 1, **lifted)


def frozen_ids(model: type[models.Model], flag: str) -> QuerySet:
    """For `exclude(pk__in=...)`, so that jobs and candidate lists pass over frozen rows."""
    return Freeze.objects.filter(target_type=model._meta.label_lower, flag=flag, lifted_at=None).values("target_id")


def without_frozen(rows: QuerySet, flag: str, *parents: str) -> QuerySet:
    """Those that are not frozen, and whose rows behind the foreign keys `parents` are not either."""
    for name in parents:
        rows = rows.exclude(**{f"{name}__in": frozen_ids(rows.model._meta.get_field(name).related_model, flag)})
    return rows.exclude(pk__in=frozen_ids(rows.model, flag))


def is_frozen(flag: str, *rows: models.Model) -> bool:
    return bool(_frozen(flag, rows))


def require_unfrozen(flag: str, *rows: models.Model) -> None:
    """Refuses what is banned too."""
    if frozen := _frozen(flag, rows):
        raise frozen_error(frozen[0])
    require_unbanned(flag, *rows)


def refusals(flag: str, rows: Collection[models.Model]) -> dict[models.Model, BusinessError]:
    """What `require_unfrozen` would say of each row that it refuses, for a page of many."""
    found = {row: frozen_error(row) for row in _frozen(flag, tuple(rows))} if rows else {}
    for ban in BANS.values():
        for row in ban.suspects(flag, [row for row in rows if row not in found]):
            if refusal := ban.refusal(flag, [row]):
                found[row] = refusal
    return found


def frozen_error(row: models.Model) -> BusinessError:
    """The reason stays out of the message, which a buyer may read."""
    return BusinessError("FROZEN", _("%(row)s is frozen, so this cannot be done now.") % {"row": row})


def _frozen(flag: str, rows: tuple[models.Model, ...]) -> list[models.Model]:
    types, ids = {row._meta.label_lower for row in rows}, {row.pk for row in rows}
    live = direct.select(
        Freeze, only=("target_type", "target_id"), target_type=types, flag=flag, lifted_at=None, target_id=ids
    )
    targets = {(freeze.target_type, freeze.target_id) for freeze in live}
    return [row for row in rows if (row._meta.label_lower, row.pk) in targets]


def _columns(prefix: str, row: models.Model | None) -> dict[str, str | int]:
    return {f"{prefix}_type": row._meta.label_lower if row else "", f"{prefix}_id": row.pk if row else 0}
