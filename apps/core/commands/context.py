from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Self

from django.db import models
from django.utils.timezone import localtime
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise
from rest_framework.throttling import BaseThrottle

from apps.core import clock, errors, tracing
from apps.core.actors import Account
from apps.core.approvals import filing
from apps.core.approvals.models import Approval
from apps.core.background.models import OutboxEvent
from apps.core.commands.locks import Locks, M
from apps.core.history.models import Operator, StateTransition
from apps.core.records import Versioned, bulk


@dataclass
class Context:
    """Who acts, when, and under which request key. Without an actor it is the system itself."""

    actor: Account | None = None
    now: datetime = field(default_factory=clock.now)
    request_id: str = ""
    expected_version: int | None = None
    source: str = "script"
    trace_id: str = field(default_factory=tracing.current_or_new)
    ip: str = ""
    user_agent: str = ""
    # The request that a second person is confirming by this run.
    approval: Approval | None = None
    # Set by the runner.
    operation: str = ""
    reason: str = ""
    prechecked: Any = None
    prepared: Any = None
    # Shared by a command and those that it calls.
    concerns: list[dict[str, Any]] | None = None
    # Each transaction starts these afresh.
    _locks: Locks = field(default_factory=Locks, init=False, repr=False)
    _deferred: dict[Any, list[dict[str, Any]]] = field(
        default_factory=lambda: defaultdict(list), init=False, repr=False
    )
    _last_steps: list[Callable[[], object]] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def from_request(cls, request: Any, source: str, **values: Any) -> Self:
        # An anonymous user stays the actor, so that they are never taken for the system.
        return cls(
            **{"actor": request.user, **values},
            source=source,
            ip=(BaseThrottle().get_ident(request) or "")[:45],
            user_agent=request.headers.get("User-Agent", "")[:255],
        )

    @property
    def user(self) -> Account:
        """The actor of a command that only a person can run."""
        if self.actor is None:
            raise errors.forbidden()
        return self.actor

    @property
    def operator(self) -> dict[str, Any]:
        if self.actor is None:
            return {"operator_type": Operator.SYSTEM.value, "operator_id": None}
        return {"operator_type": str(self.actor.kind), "operator_id": self.actor.pk}

    def ask_second_person(self, domain: str, concern: StrOrPromise, **values: object) -> None:
        """The command runs on, so that it can still refuse. It is then rolled back, and waits as an `Approval`.

        `concern` is a lazy sentence with the figures that a reviewer of `domain` needs. The system needs nobody.
        """
        assert self.concerns is not None, "only a command can wait for a second person"
        if self.actor:
            self.concerns.append(filing.concern(domain, concern, values))

    def lock(self, rows: models.QuerySet[M]) -> list[M]:
        """Lock rows in id order. Locking a row again gives the object that this transaction already has."""
        return self._locks.take(rows)

    def lock_where(self, model: type[M], **where: Any) -> list[M]:
        """`lock` for a hot path: the rows whose columns have these values. A set means any of its values."""
        return self._locks.take_where(model, **where)

    def lock_row(self, model: type[M], pk: int | None) -> M:
        return self._locks.take_one(model, pk)

    def note_inserted(self, *rows: models.Model) -> None:
        """No other transaction can see these new rows, so locking them later cannot break the lock order."""
        for row in rows:
            self._locks.note_inserted(row)

    def holds(self, row: models.Model) -> bool:
        """Whether this transaction has locked it. A set that `lock_first` locked may have grown since."""
        return self._locks.holds(row)

    def emit(self, event_type: str, aggregate: models.Model, **payload: Any) -> None:
        """Add an outbox event to this transaction."""
        self.defer(
            OutboxEvent,
            event_type=event_type,
            aggregate_type=aggregate._meta.label_lower,
            aggregate_id=aggregate.pk,
            payload=payload,
            trace_id=self.trace_id,
            source=self.source,
            occurred_at=self.now,
            next_retry_at=self.now,
        )

    def record_transition(self, row: Versioned, event: str, source: str, target: str) -> None:
        self.defer(
            StateTransition,
            **self.operator,
            aggregate_type=row._meta.label_lower,
            aggregate_id=row.pk,
            from_status=source,
            to_status=target,
            event_code=event,
            operation_code=self.operation,
            aggregate_version=row.version,
            idempotency_key=f"{event}:{row.version}",
            reason_code="remark" if self.reason else "",
            reason_snapshot=self.reason,
            occurred_at=self.now,
        )

    def defer(self, model: type[models.Model], **values: Any) -> None:
        """Queue a journal row. Rows are written together, at the latest just before the commit."""
        self._deferred[model].append(values)
        if len(self._deferred[model]) >= bulk.CHUNK:
            bulk.insert(model, self._deferred.pop(model))

    def flush(self) -> None:
        while self._deferred:
            bulk.insert(*self._deferred.popitem())

    def do_last(self, step: Callable[[], object]) -> None:
        """Run `step` just before the commit, so that a lock which everyone wants is held for the least time.

        It may refuse. The reply and the audit entry are made before it, so it must not change what they show.
        Its locks may rank before the wallet's. A deadlock then needs two requests of one buyer, and is tried again.
        """
        self._last_steps.append(step)

    def finish(self) -> None:
        self.flush()
        for step in self._last_steps:
            self._locks.start_order_again()
            step()
        self.flush()
        self._locks.require_all_stored()


def require_second_person(ctx: Context, maker_id: int | None) -> None:
    """Whoever prepared something may not review it, superusers included."""
    if ctx.user.pk == maker_id:
        raise errors.BusinessError("SECOND_PERSON_REQUIRED", _("You prepared this, so someone else must review it."))
    if maker_id and (until := ctx.user.in_one_hand_with(maker_id, ctx.now)):
        message = _(
            "One of you set up or reset the other's account, or one person reset both. Until %(time)s,"
            " someone else must review this."
        )
        raise errors.BusinessError("SECOND_PERSON_REQUIRED", message % {"time": f"{localtime(until):%Y-%m-%d %H:%M}"})
