from functools import cache
from typing import TYPE_CHECKING, Any

from django.db import models

from apps.core.history.models import BY_API_KEY, AuditLog
from apps.core.records import hidden_fields

if TYPE_CHECKING:
    from apps.core.commands.context import Context

UNAUDITED = ("id", "created_at", "updated_at", "version")


def audited_values(row: models.Model | None) -> dict[str, Any]:
    """Plain columns. Snapshots are immutable and stay in their own rows."""
    if row is None:
        return {}
    attributes = row.__dict__
    return {name: attributes[name] for name in _audited_columns(type(row)) if name in attributes}


@cache
def _audited_columns(model: type[models.Model]) -> list[str]:
    skipped = (*UNAUDITED, *hidden_fields(model))
    plain = (f for f in model._meta.concrete_fields if not (f.generated or isinstance(f, models.JSONField)))
    return [f.attname for f in plain if f.name not in skipped]


def write_audit(ctx: "Context", target: models.Model | None, before: dict[str, Any], after: dict[str, Any]) -> None:
    changed = [name for name, value in after.items() if before.get(name) != value]
    key = getattr(ctx.actor, "acting_key", None)
    ctx.defer(
        AuditLog,
        **ctx.operator,
        action_code=ctx.operation,
        target_type=target._meta.label_lower if target else "",
        target_id=target.pk if target else None,
        before_snapshot={name: before[name] for name in changed if name in before},
        after_snapshot={name: after[name] for name in changed} | ({BY_API_KEY: key.label} if key else {}),
        reason=ctx.reason,
        request_id=ctx.request_id,
        trace_id=ctx.trace_id,
        ip=ctx.ip,
        user_agent=ctx.user_agent,
        occurred_at=ctx.now,
    )


def entries_of(row: models.Model) -> models.QuerySet[AuditLog]:
    return AuditLog.objects.filter(target_type=row._meta.label_lower, target_id=row.pk)


def earlier_values(row: models.Model, column: str) -> list[Any]:
    """What a column held before each audited change of it, as JSON keeps it."""
    changes = entries_of(row).filter(before_snapshot__has_key=column).values_list("before_snapshot", flat=True)
    return [before[column] for before in changes]
