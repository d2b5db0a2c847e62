from datetime import datetime, timedelta
from functools import partial

from django.db.models import Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.catalog.lots import RECALLED_LOTS
from apps.cloud.payables import commands, queries
from apps.cloud.payables.adjusting.recalls import CHARGEABLE, CHARGEABLE_SUPPLIES
from apps.cloud.payables.commands.recall_costs import needs_request
from apps.cloud.payables.models import Adjustment, Statement
from apps.cloud.payables.rules import closed_until
from apps.core.background.jobs import job
from apps.core.background.marks import marked
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.freezes import frozen_ids

MINUTE = timedelta(minutes=1)


@job("payables.open", commands.open_payables, every=MINUTE, in_sets=True)
def paid_or_changed(now: datetime) -> QuerySet:
    return queries.changed_purchases()


_refreshing = partial(job, work=commands.refresh_payables, every=MINUTE, in_sets=True)
_refreshing("payables.refresh", label=_("Update payables that fall due"))(queries.falling_due)
_refreshing("payables.follow_acceptance", label=_("Update payables of accepted goods"))(queries.newly_accepted)
_refreshing("payables.follow_freezes", label=_("Follow the freezes of payables"))(queries.unlike_their_freezes)


@job("payables.statements", commands.draw_up_statements, every=MINUTE)
def with_a_day_to_state(now: datetime) -> QuerySet:
    end = closed_until(now)
    up_to_date = Statement.objects.filter(period_end__gte=end).values("merchant")
    unfinished = Statement.objects.filter(status=Statement.Status.BUILDING).values("merchant")
    due = Q(pk__in=queries.due_before(end).values("merchant")) & ~Q(pk__in=up_to_date)
    return Merchant.objects.filter(due | Q(pk__in=unfinished))


@job("payables.post", commands.post_statement)
def drawn_up(now: datetime) -> QuerySet:
    frozen = Q(pk__in=frozen_ids(Statement, queries.POSTING)) | Q(pk__in=queries.held_statements())
    return Statement.objects.filter(status=Statement.Status.GENERATED).exclude(frozen)


def _needing_a_request(chargeable: QuerySet, now: datetime) -> QuerySet:
    lots = list(marked(RECALLED_LOTS, now).values_list("target_id", flat=True))
    rows = chargeable.filter(lot__in=lots).select_related("lot") if lots else ()
    return chargeable.filter(pk__in=[row.pk for row in rows if needs_request(row)])


@job("payables.recall_costs", commands.request_recall_costs, every=MINUTE)
def with_recall_costs(now: datetime) -> QuerySet:
    return _needing_a_request(CHARGEABLE, now)


@job("payables.recall_shop_costs", commands.request_recall_shop_costs, every=MINUTE)
def with_recall_shop_costs(now: datetime) -> QuerySet:
    return _needing_a_request(CHARGEABLE_SUPPLIES, now)


def execute_or_record_refusal(ctx: Context, adjustment: Adjustment) -> None:
    try:
        commands.execute_adjustment(ctx, adjustment)
    except BusinessError as refusal:
        commands.record_adjustment_failure(ctx, adjustment, reason=refusal.message)


@job("payables.execute_adjustments", execute_or_record_refusal, label=_("Execute approved adjustments"))
def approved(now: datetime) -> QuerySet:
    return Adjustment.objects.filter(status=Adjustment.Status.APPROVED)
