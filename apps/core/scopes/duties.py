"""What service staff may do. They have no roles: each of their scopes names a duty, and the duty its permissions."""

from collections.abc import Iterable
from dataclasses import dataclass

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.core.scopes.domains import Domain


@dataclass(frozen=True)
class Duty:
    label: StrOrPromise
    # The domains whose rows it shows, within the scope.
    domains: tuple[str, ...]
    permissions: tuple[str, ...]
    # Field work, on a phone or scanner. The others are done at the desk.
    mobile: bool = False
    # A merchant's own service staff may hold it.
    for_merchants: bool = False


REPORT_INCIDENT = "incidents.report_incident"
ORDER_DESK = ("orders.view_order", "orders.open_aftersale", "accounts.see_phones")
BUYER_DESK = (
    "accounts.view_user",
    "console.view_buyernote",
    "console.write_buyernote",
    "fulfillment.manage_fulfillment",
    "core.view_approval",
)
FARM_VIEWS = ("places.view_farm", "places.view_warehouse")
RECORD_VIEWS = (*FARM_VIEWS, "production.view_productionbatch", "production.view_productionevent")
FIELD_WORK = (
    *RECORD_VIEWS,
    "production.view_task",
    "production.work_task",
    "production.write_productionevent",
    "harvest.view_outputbatch",
    "harvest.report_output",
    REPORT_INCIDENT,
)
PDA = (
    "resources.view_location",
    "resources.report_location",
    "inventory.view_stockpallet",
    "inventory.move_by_pda",
    "inventory.rebind_overflow",
    "inventory.report_pallet",
    "inventory.view_inboundplan",
    "inventory.receive_goods",
    "inventory.view_outboundorder",
    "inventory.ship_goods",
    "inventory.manage_stock",
)

DUTIES = {
    "platform_support": Duty(_("Platform customer service"), (Domain.SHOP, Domain.CLOUD), (*ORDER_DESK, *BUYER_DESK)),
    "merchant_support": Duty(_("Merchant customer service"), (Domain.SHOP,), ORDER_DESK, for_merchants=True),
    "inspection": Duty(
        _("Inspecting goods"),
        (Domain.AGRICULTURE, Domain.CLOUD),
        ("supply.inspect_supply", "harvest.view_outputbatch", "harvest.inspect_output"),
    ),
    "farming": Duty(_("Crop work"), (Domain.AGRICULTURE,), (*FIELD_WORK, "production.tend_crops"), mobile=True),
    "husbandry": Duty(_("Animal care"), (Domain.AGRICULTURE,), (*FIELD_WORK, "production.tend_animals"), mobile=True),
    "review": Duty(
        _("Field review"), (Domain.AGRICULTURE,), (*RECORD_VIEWS, "production.review_productionevent"), mobile=True
    ),
    "packing": Duty(
        _("Packing parcels"),
        (Domain.AGRICULTURE, Domain.CLOUD),
        ("fulfillment.view_fulfillment", "fulfillment.view_package", "fulfillment.ship_fulfillment", REPORT_INCIDENT),
        mobile=True,
    ),
    "pickup": Duty(
        _("Pickup desk"),
        (Domain.CLOUD,),
        ("purchases.view_pickup", "purchases.verify_pickup", "purchases.view_pickupverification", REPORT_INCIDENT),
        mobile=True,
    ),
    "warehouse": Duty(_("Warehouse work"), (Domain.OVERSEAS,), PDA, mobile=True),
    "warehouse_lead": Duty(
        _("Warehouse shift lead"), (Domain.OVERSEAS,), (*PDA, "inventory.override_overflow"), mobile=True
    ),
}


def grant_name(duty_code: str) -> str:
    """A duty's grant is named like a domain's, and kept apart from those."""
    return f"duty_{duty_code}"


def duty_grants(domains: Iterable[str], perm: str = "") -> list[str]:
    """The grants that show rows of `domains`, or are named there; with `perm`, only those of duties that carry it."""
    return [
        grant_name(code)
        for code, duty in DUTIES.items()
        if {*duty.domains, grant_name(code)} & set(domains) and (not perm or perm in duty.permissions)
    ]
