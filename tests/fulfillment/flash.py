"""Takes a flash purchase on its way home, through the real commands."""

from apps.cloud.purchases.shipping import commands
from tests.cloud import offers
from tests.fulfillment.deliveries import saved_address
from tests.helpers import by, fresh


def freight_order(purchase=None, **address):
    """For five units it is 16.00."""
    purchase = purchase or offers.paid_with_choices()
    return commands.ship_home(by(purchase.user), purchase, address_id=saved_address(purchase.user, **address).pk)


def shipping(purchase=None):
    """Its fulfillment, with the freight paid from the balance."""
    order = freight_order(purchase)
    return fresh(commands.pay_freight(by(order.user), order)).fulfillment
