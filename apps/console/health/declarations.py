# Business line -> the commands that start new business in it, which its switch refuses.
ENTRANCES = {
    "shop": ("ORDER_CREATE",),
    "cloud": ("CW_ORDER_CREATE", "CW_ACTIVITY_PUBLISH", "CW_SUPPLY_SUBMIT"),
    "farm": ("LAND_ORDER_CREATE", "ADOPTION_ORDER_CREATE"),
    "overseas": ("OS_PLAN_CREATE", "OS_ORDER_CREATE"),
}
# Model -> the check that recomputes its summaries from nothing but a journal.
SUMMARIES = {
    "wallets.wallet": "balances_equal_their_bills",
    "wallets.merchantwallet": "merchant_money_equals_its_bills",
    "catalog.sku": "sku_stock_equals_its_flows",
    "supply.supply": "supply_quantities_equal_their_flows",
    "activities.poolbalance": "pools_equal_their_flows",
    "purchases.holding": "holdings_total_their_ledger_rows",
    "inventory.position": "positions_equal_their_flows",
}
