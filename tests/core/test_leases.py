from datetime import timedelta

import pytest
from django.utils import timezone

from apps.core.background import leases, retries
from apps.core.commands import Context, transact
from apps.core.models import OutboxEvent
from tests.factories import BuyerFactory
from tests.helpers import fresh


@pytest.mark.django_db
def test_a_row_has_one_worker_until_the_lease_ends_and_then_the_first_can_write_nothing():
    transact(Context(), lambda ctx: ctx.emit("test.event", BuyerFactory()))
    first, second = OutboxEvent.objects.get(), OutboxEvent.objects.get()

    def available():
        return OutboxEvent.objects.filter(status="pending") | OutboxEvent.objects.filter(leases.abandoned(OutboxEvent))

    assert (leases.take(first, available()), leases.take(second, available())) == (True, False)
    assert leases.renew(first, lease_until=leases.ends(timedelta(seconds=-1)))
    assert leases.take(second, available())
    assert not leases.release(first, status="failed")
    assert leases.release(second, status="delivered")
    assert not leases.renew(second, last_error="Late")
    assert (fresh(first).status, fresh(first).lease_until, fresh(first).last_error) == ("delivered", None, "")


@pytest.mark.parametrize(
    ("earlier", "retry_as", "status", "seconds"),
    [
        (0, "pending", "pending", 20),
        (8, "pending", "pending", 3600),
        (9, "pending", "failed", 0),
        (0, None, "failed", 0),
    ],
)
def test_a_failure_is_retried_later_each_time_and_then_left_to_a_person(earlier, retry_as, status, seconds):
    now = timezone.now()
    assert retries.after_failure(earlier, now, "No", retry_as=retry_as) == {
        "status": status,
        "retry_count": earlier + 1,
        "next_retry_at": now + timedelta(seconds=seconds) if seconds else None,
        "last_error": "No",
    }
