"""Importing a line registers it. Their set-ups run in this order."""

from importlib import import_module

for name in (
    "wallets",
    "payments",
    "lots",
    "shop",
    "parcels",
    "refunds",
    "supply",
    "activities",
    "flash",
    "dispositions",
    "resale",
    "settlement",
    "buyback",
    "payables",
    "land",
    "adoption",
    "harvest",
    "fulfillment",
    "deadlines",
    "incidents",
    "recalls",
    "trace",
    "receiving",
    "dispatch",
    "earnings",
):
    import_module(f"{__name__}.{name}")
