"""A freight order shows its payment and refund as they stand, with no job in between."""

from contextlib import contextmanager
from importlib import import_module

import pytest
from django.db.migrations.loader import MigrationLoader

from apps.cloud.purchases.shipping.commands import close_freight, pay_freight, refund_freight_order, send_freight_refund
from apps.cloud.purchases.shipping.freight import FlashFreightPurpose
from apps.core.invariants import verify
from apps.core.models import OutboxEvent
from apps.fulfillment import commands
from apps.fulfillment.freight.harvest import HarvestFreightPurpose
from apps.payments.commands import chase_payment, close_unresolved, retry_refund, send_refund, settle_refund_by_hand
from apps.payments.models import Refund
from tests.cloud import cycle, offers
from tests.fulfillment.deliveries import addressed, priced
from tests.fulfillment.flash import freight_order
from tests.helpers import assert_consistent, by, everything, fresh, race, run_jobs
from tests.payments.fixtures import open_cashier, pay_online

pytestmark = pytest.mark.django_db
MIGRATION = "0002_freight_up_to_date"


def paying(purchase=None):
    order = freight_order(purchase)
    return pay_freight(by(order.user), order, method="wechat_qr")


def refunding(gateway, purchase=None):
    """A flash freight order, and its refund that has yet to be sent."""
    order = paying(purchase)
    pay_online(gateway, order.payment)
    refund_freight_order(by(None), order, reason="Sent late")
    send_freight_refund(by(None), order)
    return order, order.payment.refunds.get()


def statuses(order):
    order = fresh(order)
    assert_consistent()
    return order.pay_status, order.refund_status, order.freight_refunds.get().status


def announcements():
    return OutboxEvent.objects.filter(event_type="freight.refunded").count()


@pytest.mark.parametrize("by_hand", [False, True])
def test_each_turn_of_a_refund_shows_at_once(gateway, by_hand):
    order, refund = refunding(gateway)
    assert statuses(order) == ("refunding", "processing", "processing")
    gateway.wechat.fail("refund", "NOT_ENOUGH", times=10)
    send_refund(by(None), refund)
    assert statuses(order) == ("refunding", "failed_retry", "failed_retry")
    for _ in range(9):
        send_refund(by(None), refund)
    assert statuses(order) == ("refunding", "manual_required", "manual_required")
    if by_hand:
        settle_refund_by_hand(by(None), refund, reference="BANK-1", reason="Paid by transfer")
    else:
        retry_refund(by(None), refund)
    assert statuses(order) == ("refunding", "failed_retry", "failed_retry")
    for _ in range(2):
        send_refund(by(None), fresh(refund))
        send_freight_refund(by(None), order)
    assert statuses(order) == ("refunded", "succeeded", "succeeded")
    assert (fresh(order).cloud_order_item.freight_status, announcements()) == ("refunded", 1)


def test_late_money_has_its_freight_refund_at_once(gateway, time):
    order = paying()
    gateway.wechat.pay(payment := open_cashier(gateway, order.payment))
    time.skip(hours=1)
    gateway.wechat.notify(payment)
    assert statuses(order) == ("late", "processing", "processing")
    assert fresh(order).freight_refunds.get().reason_type == "late_payment"


def test_each_turn_of_closing_a_payment_shows_at_once(gateway, time):
    unused, unanswered = paying(), paying()
    open_cashier(gateway, unanswered.payment)
    for order in (unused, unanswered):
        close_freight(by(order.user), order)
    assert (fresh(unused).close_status, fresh(unanswered).close_status) == ("pending", "pending")
    time.skip(hours=26)
    gateway.wechat.fail("query", "SYSTEM_ERROR", times=1)
    for order in (unused, unanswered):
        chase_payment(by(None), fresh(order.payment))
    assert (fresh(unused).close_status, fresh(unanswered).close_status) == ("closed", "failed")
    close_unresolved(by(None), unanswered.payment, reason="Not in the provider's console")
    assert fresh(unanswered).close_status == "closed"
    assert_consistent()


@contextmanager
def not_copied():
    """As in version 0.1, before its job came round."""
    with pytest.MonkeyPatch.context() as patch:
        for purpose in (FlashFreightPurpose, HarvestFreightPurpose):
            for method in ("payment_ended", "refund_changed"):
                patch.setattr(purpose, method, lambda *args: None)
        yield


def test_an_upgrade_copies_what_the_first_release_had_not_yet(gateway, time, told, settings):
    (refunded, first), (failing, second) = refunding(gateway), refunding(gateway)
    delivery, late, closed = addressed(priced()), paying(), paying()
    harvest = commands.pay_output_freight(by(delivery.user), delivery.current_freight_order, method="wechat_qr")
    pay_online(gateway, harvest.payment)
    commands.cancel_fulfillment(cycle.root(), delivery, reason="Spoiled")
    commands.refund_output_freight(by(None), harvest)
    gateway.wechat.pay(payment := open_cashier(gateway, late.payment))
    close_freight(by(closed.user), closed)
    time.skip(hours=1)
    with not_copied():
        gateway.wechat.notify(payment)
        chase_payment(by(None), fresh(closed.payment))
        send_refund(by(None), first)
        send_refund(by(None), harvest.payment.refunds.get())
        gateway.wechat.fail("refund", "NOT_ENOUGH", times=1)
        send_refund(by(None), second)
    named = " ".join(problem for problems in verify().values() for problem in problems)
    assert all(str(order) in named for order in (refunded, failing, late, closed, harvest))

    settings.MIGRATION_MODULES = {}
    models = MigrationLoader(None).project_state([("purchases", MIGRATION), ("payments", "0003_wechat_and_sms")]).apps
    catch_up = import_module(f"apps.cloud.purchases.migrations.{MIGRATION}").catch_up
    catch_up(models, None)
    assert statuses(refunded) == ("refunded", "succeeded", "succeeded")
    assert statuses(failing) == ("refunding", "failed_retry", "failed_retry")
    assert statuses(late) == ("late", "processing", "processing")
    assert (fresh(late).freight_refunds.get().reason_type, fresh(closed).close_status) == ("late_payment", "closed")
    assert (fresh(refunded).cloud_order_item.freight_status, fresh(harvest).refund_amount) == ("refunded", 18)
    assert announcements() == 2

    before = everything()
    catch_up(models, None)
    assert everything() == before
    time.advance(hours=1)
    assert statuses(failing) == statuses(late) == ("refunded", "succeeded", "succeeded")


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_a_refund_that_is_sent_twice_while_its_delivery_is_packed_ends_once(gateway):
    batch, calls = offers.batch_with_choices(), []
    refunds = dict(refunding(gateway, cycle.paid(batch, 1)) for _ in range(3))
    for order, refund in refunds.items():
        calls += [lambda refund=refund: send_refund(by(None), fresh(refund))] * 2
        calls.append(lambda order=order: send_freight_refund(by(None), order))
        calls.append(lambda order=order: commands.pack_parcel(by(None), fresh(order).fulfillment))
    assert "BUSY" not in race(calls)
    run_jobs()
    assert {statuses(order) for order in refunds} == {("refunded", "succeeded", "succeeded")}
    assert (Refund.objects.count(), len(gateway.wechat.refunds), announcements()) == (3, 3, 3)
