"""Running one step. Its effect and its success commit together, so it acts once however often it is tried."""

import logging
from dataclasses import replace
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import OperationalError, models
from django.utils import translation
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.core.commands import SYSTEM, Context, command, transact
from apps.core.errors import BusinessError
from apps.incidents.freezing import own_freezes_aside
from apps.incidents.models.steps import ExecutionStep
from apps.incidents.plans.actions import ACTIONS
from apps.incidents.plans.actions.pickups import NotYetError, freight_deadline
from apps.incidents.plans.claims import right_of, target_of
from apps.incidents.plans.commands.drafting import PREPARE
from apps.incidents.plans.progress import follow
from apps.orders.models import Order

logger = logging.getLogger(__name__)
RETRY_AFTER = [timedelta(minutes=minutes) for minutes in (1, 10, 60, 360, 1440)]
# Waiting mends none of these.
FINAL_ERRORS = ("PLAN_STALE", "FREIGHT_UNPAID", "OUTPUT_EXPIRED")
WATCHED = (
    "status",
    "version",
    "remaining_qty",
    "on_the_way_qty",
    "delivered_qty",
    "refunded_unfulfilled_qty",
    "current_allocation_id",
    "expected_output_at",
    "term_end_at",
    "expires_at",
    "refunded_amount",
)


def _subjects(step: ExecutionStep) -> list[models.Model]:
    remedy = step.remedy
    rows = (target_of(remedy.impact), right_of(remedy), Order.objects.get(pk=remedy.order_id))
    return [row for row in dict.fromkeys(rows) if row]


def _state(step: ExecutionStep) -> dict[str, Any]:
    return {str(row): {name: getattr(row, name) for name in WATCHED if hasattr(row, name)} for row in _subjects(step)}


def _act(ctx: Context, step: ExecutionStep) -> models.Model:
    with own_freezes_aside(ctx, step.incident):
        return ACTIONS[step.action](ctx, step, step.remedy)


def _attempt(ctx: Context, step: ExecutionStep) -> None:
    remedy, before = step.remedy, _state(step)
    try:
        # On the authority of the plan's reviewer. A savepoint, so that a failure leaves only its record.
        with translation.override(settings.LANGUAGE_CODE):
            result = transact(replace(ctx, actor=remedy.plan.reviewed_by), lambda inner: _act(inner, step))
    except NotYetError:
        step.next_attempt_at = freight_deadline(remedy)
        step.store(ctx)
        return
    except OperationalError:
        raise  # The runner tries a deadlock again.
    except BusinessError as refusal:
        _fail(ctx, step, before, refusal.code, refusal.message)
    except Exception:
        logger.exception("Step %s failed", step.step_code)
        _fail(ctx, step, before, "UNEXPECTED", gettext("An unexpected error stopped it. The log has the details."))
    else:
        _succeed(ctx, step, before, result)
    follow(ctx, step.incident)


def _fail(ctx: Context, step: ExecutionStep, before: dict[str, Any], code: str, message: str) -> None:
    waits = [] if code in FINAL_ERRORS else RETRY_AFTER[step.attempt_count :]
    step.attempt_count += 1
    step.before_snapshot, step.error_code, step.error_message = before, code, message[:500]
    step.next_attempt_at = ctx.now + waits[0] if waits else None
    step.compensation = ExecutionStep.Compensation.ROLLED_BACK
    step.fail(ctx)
    ctx.emit("remedy.step_failed", step)


def _succeed(ctx: Context, step: ExecutionStep, before: dict[str, Any], result: models.Model) -> None:
    step.attempt_count += 1
    step.before_snapshot, step.after_snapshot = before, _state(step)
    step.result_type, step.result_id = result._meta.label_lower, result.pk
    step.error_code = step.error_message = step.compensation = ""
    step.next_attempt_at, step.finished_at = None, ctx.now
    step.succeed(ctx)
    if following := step.remedy.steps.filter(status__in=ExecutionStep.OPEN).order_by("pk").first():
        following.next_attempt_at = ctx.now
        following.store(ctx)
    else:
        step.remedy.complete(ctx)
        ctx.emit("remedy.completed", step.remedy)


@command(
    "SYS_FARM_EXCEPTION_STEP",
    label=_("Carry out remedies"),
    perm=SYSTEM,
    states=ExecutionStep.succeed.sources,
    when=lambda step: step.next_attempt_at is not None,
    parents=("incident", "remedy"),
)
def run_step(ctx: Context, step: ExecutionStep) -> None:
    _attempt(ctx, step)


def _how_it_went(request: Any, step: ExecutionStep) -> str:
    if step.status == ExecutionStep.Status.SUCCEEDED:
        return gettext("The step has succeeded.")
    return gettext("It was tried, and failed again: %(error)s") % {"error": step.error_message}


@command(
    "INCIDENT_STEP_RETRY",
    label=_("Try the step again"),
    perm=PREPARE,
    hint=_("Only this step runs. Nothing is paid or sent twice."),
    states=ExecutionStep.succeed.sources.only(ExecutionStep.Status.FAILED),
    parents=("incident", "remedy"),
    done=_how_it_went,
    usual=True,
)
def retry_step(ctx: Context, step: ExecutionStep) -> None:
    _attempt(ctx, step)
