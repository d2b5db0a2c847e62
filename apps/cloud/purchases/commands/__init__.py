from apps.cloud.purchases.commands.consigning import (
    choose_disposition,
    complete_held_orders,
    complete_purchases,
    consign_by_default,
    start_batch,
)
from apps.cloud.purchases.commands.ordering import place_flash_order

__all__ = [
    "choose_disposition",
    "complete_held_orders",
    "complete_purchases",
    "consign_by_default",
    "place_flash_order",
    "start_batch",
]
