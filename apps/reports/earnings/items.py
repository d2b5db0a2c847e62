"""What earnings are made of. An entry's amount is positive if it raises the platform's result."""

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy


class Line(models.TextChoices):
    CLOUD = "cloud", _("Cloud warehouse")
    SHOP = "shop", pgettext_lazy("earnings", "Shop")
    LAND = "land", _("Land rental")
    ADOPTION = "adoption", _("Adoption")
    OTHER = "other", _("Outside the business lines")


class Item(models.TextChoices):
    FLASH_SALES = "flash_sales", pgettext_lazy("earnings", "Flash sales")
    RESALES = "resales", pgettext_lazy("earnings", "Resales")
    OWN_SALES = "own_sales", _("Own goods sold in the shop")
    FARM_SALES = "farm_sales", _("Land and adoption orders")
    COMMISSION = "commission", pgettext_lazy("earnings", "Commission")
    FREIGHT = "freight", _("Freight received")
    REFUNDS = "refunds", pgettext_lazy("earnings", "Refunds")

    SUPPLIES = "supplies", _("Suppliers' goods, at the supply price")
    DEDUCTIONS = "deductions", _("Suppliers' charges and corrections")
    OWN_GOODS = "own_goods", _("Cost of own goods")
    HOLDERS = "holders", _("Holders' principal and profit")
    HOLDERS_SET_ASIDE = "holders_set_aside", _("Set aside for holders of resold units")
    BUYBACKS = "buybacks", pgettext_lazy("earnings", "Buybacks")
    BUYBACK_SET_ASIDE = "buyback_set_aside", _("Set aside for buybacks")
    RECALL_CREDITS = "recall_credits", _("Recall credits to holders")
    RECALL_CHARGES = "recall_charges", _("Recall costs charged to suppliers")
    ACQUISITIONS = "acquisitions", _("Goods bought by the platform")
    OPERATING = "operating_costs", pgettext_lazy("earnings", "Operating costs")
    FEES = "fees", _("Payment providers' fees")
    COUPONS = "coupons", _("Coupons on shop orders")
    FREIGHT_BORNE = "freight_borne", _("Freight refunded for merchants")
    GOODWILL = "goodwill", pgettext_lazy("earnings", "Goodwill credits")
    LOST_GOODS = "lost_goods", _("Own goods written off or sent again")
    BUYERS_DEBTS = "buyers_debts", _("Buyers' debts written off")
    MERCHANTS_DEBTS = "merchants_debts", _("Merchants' debts written off")

    MERCHANTS_SALES = "merchants_sales", _("Goods sold in the shop")
    MERCHANTS_FREIGHT = "merchants_freight", _("Freight paid by buyers")
    MERCHANTS_REFUNDS = "merchants_refunds", _("Shop refunds")


REVENUE = (
    Item.FLASH_SALES,
    Item.RESALES,
    Item.OWN_SALES,
    Item.FARM_SALES,
    Item.COMMISSION,
    Item.FREIGHT,
    Item.REFUNDS,
)
# A merchant's own money, signed as the merchant sees it. It is no part of the platform's result.
PASSING = (Item.MERCHANTS_SALES, Item.MERCHANTS_FREIGHT, Item.MERCHANTS_REFUNDS)
COSTS = tuple(item for item in Item if item not in (*REVENUE, *PASSING))
RESULT = (*REVENUE, *COSTS)
# No money moves in the product for these.
PAID_OUTSIDE = (Item.OWN_GOODS, Item.OPERATING, Item.LOST_GOODS)
