from apps.orders.commands.checkout import place_order
from apps.orders.commands.delivery import complete_orders, confirm_receipt, correct_tracking, ship_order
from apps.orders.commands.payment import cancel_order, lapse_order, pay_order

__all__ = [
    "cancel_order",
    "complete_orders",
    "confirm_receipt",
    "correct_tracking",
    "lapse_order",
    "pay_order",
    "place_order",
    "ship_order",
]
