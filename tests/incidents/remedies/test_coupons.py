import pytest

from apps.orders import commands as orders
from tests.cloud import cycle
from tests.factories import funded_buyer
from tests.farm import rights
from tests.helpers import by, fresh
from tests.incidents.remedies.cases import assert_settled, gain, incident_on, offered
from tests.orders import shop

pytestmark = pytest.mark.django_db


def test_refunding_a_whole_resale_order_gives_its_coupon_back(time):
    batch, buyer = cycle.consigning_batch(time, [2]), funded_buyer()
    order = shop.ship(shop.paid({batch.resale_sku: 2}, buyer, discount="3.00"))
    orders.confirm_receipt(by(buyer), order)
    remedy = offered(incident_on(rights.plot(), also=[order.lines.get()]), "refund")

    assert gain(remedy) == order.pay_amount
    assert fresh(order.group_order.coupon).status == "unused"
    assert_settled(remedy)
