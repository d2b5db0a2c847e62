from collections.abc import Sequence
from datetime import datetime, timedelta

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils.translation import gettext_lazy as _

from apps.cloud.activities.models import Batch
from apps.core.background.jobs import job
from apps.core.commands import Context, transact
from apps.core.defaults import BusinessDefaults
from apps.reports.earnings import book
from apps.reports.forecast.outlooks import OPEN, outlooks
from apps.reports.models import Closing, Forecast
from apps.reports.periods import Period

FORECAST_LASTS, WHILE_BUSY = timedelta(hours=1), timedelta(minutes=5)


def close_days(ctx: Context, defaults: BusinessDefaults) -> None:
    """One stretch, so that a long history keeps no worker for long."""
    if stretch := next(book.stretches(Period(book.closed_until(), book.closable_until(ctx.now))), None):
        book.store(ctx, stretch)


@job("reports.close_days", close_days, label=_("Store the earnings of days that are over"), beat_only=True)
def with_days_to_close(now: datetime) -> QuerySet:
    return BusinessDefaults.objects.filter(~Exists(Closing.objects.filter(until__gte=book.closable_until(now))))


def renew_forecasts(ctx: Context, *, ids: Sequence[int]) -> None:
    skus = Batch.objects.filter(pk__in=ids).values("resale_sku")
    rows = [
        Forecast(
            batch=each.batch,
            price=each.price,
            pace=each.pace and round(each.pace, 1),
            left_qty=each.left_qty,
            result_at_pace=each.result_at_pace,
            result_unsold=each.result_unsold,
            break_even_price=each.position.break_even_price(),
            is_losing=each.is_losing,
            created_at=ctx.now,
        )
        for each in outlooks(OPEN.filter(resale_sku__in=skus), ctx.now)
    ]

    def replace(ctx: Context) -> None:
        # Each keeps its id, and so its address.
        kept = dict(Forecast.objects.filter(batch__in=[row.batch for row in rows]).values_list("batch", "pk"))
        Forecast.objects.filter(batch__in=[*ids, *kept]).delete()
        for row in rows:
            row.pk = kept.get(row.batch_id)
        Forecast.objects.bulk_create(rows)

    transact(ctx, replace)


@job(
    "reports.forecast",
    renew_forecasts,
    label=_("Renew the forecasts of open batches"),
    every=timedelta(minutes=1),
    in_sets=True,
    beat_only=True,
)
def with_an_old_forecast(now: datetime) -> QuerySet:
    """Or with none. A batch that has closed loses its own."""
    current = Forecast.objects.filter(
        Q(created_at__gte=OuterRef("updated_at")) | Q(created_at__gt=now - WHILE_BUSY),
        batch=OuterRef("pk"),
        price=OuterRef("resale_sku__price"),
        created_at__gt=now - FORECAST_LASTS,
    )
    open_states = set(Batch.Status.values) - {Batch.Status.CLOSED}
    old = Batch.objects.filter(~Exists(current), status__in=open_states).values_list("pk", flat=True)
    closed = Forecast.objects.exclude(batch__status__in=open_states).values_list("batch", flat=True)
    # As two queries: one with OR would read every batch that has ever been.
    return Batch.objects.filter(pk__in=[*old, *closed])
