from datetime import timedelta

from apps.cloud.purchases import commands
from apps.core.commands import Context
from tests.cloud import cycle
from tests.helpers import Api, assert_consistent, by, fresh, refused


def test_a_buyer_can_choose_once_as_soon_as_the_order_is_paid(db):
    batch = cycle.batch_on_sale()
    unpaid, purchase = cycle.ordered(batch), cycle.paid(batch, 2)

    def choose(purchase, **data):
        return (
            Api(purchase.user).post(f"cloud/purchases/{purchase.pk}/choice", {"disposition": "consign", **data}).json()
        )

    assert choose(unpaid)["code"] == "ILLEGAL_STATE"
    assert choose(purchase, disposition="shipping")["code"] == "INVALID_INPUT"
    assert choose(purchase, choice_version=7)["code"] == "VERSION_CONFLICT"
    assert choose(purchase, choice_version=1)["choice_status"] == "user_chosen"
    assert choose(purchase)["code"] == "ILLEGAL_STATE"
    assert (purchase.holding.initial_qty, purchase.holding.status) == (2, "pending")
    assert_consistent()


def test_no_choice_by_the_deadline_means_consign_and_then_the_batch_starts(time):
    batch = cycle.batch_on_sale(10)
    purchase = cycle.paid(batch, 4)
    time.advance(days=3)
    assert fresh(batch).status == "awaiting_choice"
    with refused("CHOICES_OPEN"):
        commands.start_batch(Context(), batch)
    with refused("CHOICE_CLOSED"):
        commands.choose_disposition(by(purchase.user, now=batch.choice_deadline_at), purchase, disposition="consign")

    time.advance(hours=1)
    batch, purchase = fresh(batch), fresh(purchase)
    assert (purchase.choice_status, purchase.status, purchase.order.status) == (
        "system_chosen",
        "completed",
        "completed",
    )
    assert (batch.status, batch.resale_sku.stock, purchase.holding.status) == ("consigning", 4, "consigning")
    assert batch.maturity_at == batch.consign_start_at + timedelta(days=30)
    assert batch.maturity_grace_deadline_at == batch.maturity_at + timedelta(days=7)
    assert purchase.primary_settlement_eligible_at == batch.consign_start_at + timedelta(days=7)
    assert_consistent()


def test_a_batch_with_nothing_consigned_closes_without_settlement(time):
    batch = cycle.batch_on_sale(10)
    time.advance(hours=1)
    assert (fresh(batch).status, batch.progress.count(), fresh(batch.supply).cloud_available_qty) == ("closed", 0, 10)
    assert_consistent()
