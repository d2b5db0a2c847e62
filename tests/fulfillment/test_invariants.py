import pytest

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models.freight import CloudFreightOrder, FreightRefund
from apps.cloud.purchases.shipping.commands import refund_freight_order
from apps.fulfillment.models import Fulfillment, FulfillmentItem, OutputFreightOrder, Package
from tests.fulfillment.deliveries import paid_for, send
from tests.fulfillment.flash import shipping
from tests.helpers import Corruption, assert_named, by, run_jobs

OF_A_HARVEST = [
    Corruption("fulfillment_items_equal_their_packages", FulfillmentItem, {"shipped_qty": 5}),
    Corruption("fulfillment_items_equal_their_packages", FulfillmentItem, {"received_qty": 1}),
    Corruption("fulfillment_items_equal_their_packages", FulfillmentItem, {"cancelled_qty": 5}),
    Corruption("fulfillment_items_equal_their_packages", Package, {"quantity": 9}),
    Corruption("fulfillments_equal_their_items", Fulfillment, {"planned_qty": 11}),
    Corruption("fulfillments_equal_their_items", Fulfillment, {"status": "received"}),
    Corruption("harvest_freight_is_paid_before_dispatch", OutputFreightOrder, {"paid_amount": 1}),
    Corruption("harvest_freight_is_paid_before_dispatch", OutputFreightOrder, {"status": "unpaid"}, "fulfillment"),
]
OF_A_PURCHASE = [
    Corruption("shipping_home_follows_paid_freight", CloudFreightOrder, {"status": "expired"}, "cloud_order_item"),
    Corruption("shipping_home_follows_paid_freight", CloudFreightOrder, {"quantity": 4}),
    Corruption("shipping_home_follows_paid_freight", CloudFreightOrder, {"refund_amount": 0}),
    Corruption(
        "shipping_home_follows_paid_freight", CloudFreightOrder, {"refund_status": "processing", "refund_amount": 0}
    ),
    Corruption("shipping_home_follows_paid_freight", CloudFreightOrder, {"close_status": "pending"}),
    Corruption("freight_is_refunded_in_full", FreightRefund, {"refund_amount": 1}),
    Corruption("freight_is_refunded_in_full", FreightRefund, {"status": "processing"}),
    Corruption("freight_is_refunded_in_full", FreightRefund, {"attempt_count": 3}),
    Corruption("freight_is_refunded_in_full", FreightRefund, {"refund": None, "status": "pending"}, "freight_order"),
    Corruption("shipping_pools_equal_their_fulfillments", Batch, {"shipping_qty": 4}),
]


@pytest.mark.parametrize("corruption", OF_A_HARVEST, ids=str)
def test_a_corrupted_delivery_is_named(told, corruption):
    send(paid_for(), 3)
    assert_named(corruption)


@pytest.mark.parametrize("corruption", OF_A_PURCHASE, ids=str)
def test_corrupted_flash_freight_is_named(db, corruption):
    refund_freight_order(by(None), shipping().cloud_freight_orders.get(), reason="Late")
    run_jobs()
    assert_named(corruption)
