"""Commands other than moves that need the other side: first its part, by idempotent key, then their own."""

import uuid
from collections.abc import Callable
from dataclasses import replace
from functools import wraps
from typing import Any

from apps.core import errors
from apps.core.commands import COMMANDS, Context
from apps.core.history.idempotency import Request
from apps.core.records import bulk
from apps.core.types.snapshots import digest
from apps.overseas.inventory import gateway
from apps.overseas.inventory.gateway import Claim
from apps.overseas.inventory.models import Reservation


def with_claims(
    ctx: Context,
    target: Any,
    inputs: dict[str, Any],
    first: Callable[[str], list[Claim]],
    second: Callable[[Context, Any, list[Claim]], Any],
    *,
    release_on_failure: bool = True,
) -> Any:
    """The body of a saga command. `first` gets a key; `second` runs as an ordinary command, on the locked target.

    If the process dies in between, a retry finds the same locks; without one, reconciliation finds them orphaned.
    """
    command = COMMANDS[ctx.operation]
    request = Request(ctx, command.code, target, inputs)
    if ctx.request_id and (earlier := request.replay()):
        return earlier.result
    current = target and type(target).objects.get(pk=target.pk)
    if current and not command.applies_to(current):
        raise errors.illegal_state(current)
    # Under the oldest secret key, so that a change of key between two attempts does not matter.
    claims = first(digest([request.key, request.hashes[-1]])[:32] if ctx.request_id else uuid.uuid4().hex)

    @wraps(command.function)
    def function(ctx: Context, locked: Any = None, **inputs: Any) -> Any:
        return second(ctx, locked, claims)

    try:
        return replace(command, saga=False, function=function).run(ctx, target, inputs).result
    finally:
        if release_on_failure:
            _release_unused(ctx, claims)


def _release_unused(ctx: Context, claims: list[Claim]) -> None:
    for chunk in bulk.chunks(claims):
        kept = Reservation.objects.filter(resource_lock_id__in=[claim.lock_id for claim in chunk])
        lock_ids = set(kept.values_list("resource_lock_id", flat=True))
        for claim in chunk:
            if claim.lock_id not in lock_ids:
                gateway.release(ctx, claim)
