from datetime import UTC, datetime
from decimal import Decimal

from tests.factories import MerchantFactory, SkuFactory
from tests.helpers import corrupt
from tests.orders import shop
from tests.worlds import built_once


@built_once
def three_orders():
    """In November by Beijing's clock, the first at its first moment and the second at its last; then December."""
    south, north = MerchantFactory(name="赣南果园"), MerchantFactory(name="北山农场")
    oranges, boxed, millet = (
        SkuFactory(price=Decimal(price), stocked=9, product__merchant=merchant, product__name=name)
        for name, price, merchant in (("赣南脐橙", 10, south), ("脐橙礼盒", 25, south), ("小米", 7, north))
    )
    orders = [shop.paid({oranges: 2, boxed: 1}), shop.ship(shop.paid({oranges: 1})), shop.paid({millet: 1})]
    for order, moment in zip(orders, ((10, 31, 16), (11, 30, 15, 59, 59), (11, 30, 16)), strict=True):
        corrupt(order, created_at=datetime(2025, *moment, tzinfo=UTC))
    return orders
