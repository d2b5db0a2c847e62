import json
from dataclasses import asdict, dataclass, is_dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.db import IntegrityError, models
from django.utils.translation import gettext as _

from apps.core import keys
from apps.core.errors import BusinessError
from apps.core.history.models import IdempotencyRecord
from apps.core.records import direct

if TYPE_CHECKING:
    from apps.core.commands.context import Context

KEPT_FOR = timedelta(days=7)


@dataclass(frozen=True)
class Outcome:
    result: Any
    response: Any = None
    replayed: bool = False


class AlreadyDoneError(Exception):
    """The key is taken. Roll back, then replay."""


def _plain(value: Any) -> Any:
    if isinstance(value, models.Model):
        return value.pk
    if isinstance(value, models.QuerySet):
        return sorted(row.pk for row in value)
    return asdict(value) if is_dataclass(value) and not isinstance(value, type) else str(value)


class Request:
    """One keyed request, from claiming its key to replaying its answer."""

    def __init__(self, ctx: "Context", operation: str, target: models.Model | None, inputs: dict[str, Any]) -> None:
        self.ctx = ctx
        self.target = target
        self.key = {
            "operation_code": operation,
            "actor_type": ctx.operator["operator_type"],
            "actor_id": ctx.operator["operator_id"] or 0,
            "request_id": ctx.request_id,
        }
        text = json.dumps([target, ctx.expected_version, inputs], sort_keys=True, default=_plain)
        # Keyed, because inputs can hold a password.
        self.hashes = keys.hashes("idempotency", text)
        self.record: IdempotencyRecord | None = None

    def claim(self, **answer: Any) -> None:
        """Insert without looking first: a concurrent twin waits here until this transaction ends."""
        try:
            self.record = IdempotencyRecord(
                **self.key,
                **answer,
                request_hash=self.hashes[0],
                target_type=self.target._meta.label_lower if self.target else "",
                target_id=self.target.pk if self.target else None,
                expired_at=self.ctx.now + KEPT_FOR,
            ).insert()
        except IntegrityError:
            raise AlreadyDoneError from None

    def finish(self, outcome: Outcome, status: int) -> None:
        row = outcome.result if isinstance(outcome.result, models.Model) else None
        answer = {
            "status": IdempotencyRecord.Status.SUCCEEDED,
            "result_type": row._meta.label_lower if row else "",
            "result_id": row.pk if row else None,
            "response_status": status,
            "response_snapshot": {"result": None if row else outcome.result, "response": outcome.response},
        }
        if self.record:
            direct.update(IdempotencyRecord, answer, id=self.record.pk)
        else:
            self.claim(**answer)

    def replay(self) -> Outcome | None:
        record = IdempotencyRecord.objects.filter(**self.key).first()
        if record is None:
            return None
        if record.request_hash not in self.hashes:
            message = _(
                "This form was already sent with other values, and only that first sending counts."
                " Check its result. To send another, open the form again from its button."
            )
            raise BusinessError("IDEMPOTENCY_CONFLICT", message)
        stored = record.response_snapshot or {}
        result = stored["result"]
        if record.result_type:
            result = apps.get_model(record.result_type)._base_manager.filter(pk=record.result_id).first()
        return Outcome(result, stored["response"], replayed=True)
