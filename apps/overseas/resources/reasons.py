"""Why a pallet cannot go somewhere: a stable code for programs, and plain words for people."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.errors import BusinessError

REASONS = {
    "NORMAL_AVAILABLE": _("Slot %(location)s is still free. Use a normal slot before A0."),
    "LOCATION_OCCUPIED": _("Slot %(location)s already holds a pallet. Choose another slot."),
    "LOCATION_DISABLED": _("Slot %(location)s is disabled or blocked. Choose another slot."),
    "LOCATION_NOT_FOUND": _("This warehouse has no slot %(location)s."),
    "LOCATION_INCONSISTENT": _("The record of slot %(location)s contradicts itself. Tell a supervisor."),
    "LOCATION_IN_USE": _("Slot %(location)s is still used by pallet %(pallet)s."),
    "LOCATION_RESERVED": _("%(location)s belongs to the system. It cannot be created, edited, disabled or deleted."),
    "LOCATION_EXISTS": _("This warehouse already has a slot %(location)s."),
    "CROSS_WAREHOUSE": _("That slot is in another warehouse."),
    "VIRTUAL_TARGET": _("A pallet cannot go back to the receiving area. Scan a slot or A0."),
    "A0_NOT_READY": _("A0 is not available, because the warehouse is disabled or not receiving goods."),
    "A0_CONFLICT": _("An ordinary slot has the code A0. A supervisor must give it another code."),
    "A0_FULL": _("A0 is full: it may hold %(limit)s pallets. Move some to normal slots first."),
    "WAREHOUSE_CLOSED": _("Warehouse %(warehouse)s is disabled or not receiving goods."),
    "PALLET_NOT_FOUND": _("This warehouse has no pallet %(pallet)s."),
    "PALLET_SCRAPPED": _("Pallet %(pallet)s was scrapped. Use another one."),
    "PALLET_IN_USE": _("Pallet %(pallet)s is still in use."),
    "PALLET_EMPTY": _("Pallet %(pallet)s holds no goods."),
    "PALLET_BUSY": _("Pallet %(pallet)s is being received, picked, shipped or relabelled. Finish that first."),
    "MOVE_IN_PROGRESS": _("A move of pallet %(pallet)s is not finished yet. Look it up again in a moment."),
    "MOVE_UNDONE": _("The move of pallet %(pallet)s could not be saved and was undone. Scan it again."),
    "VERSION_CONFLICT": _("Pallet %(pallet)s or its slot changed after you looked it up. Scan it again."),
    "IDEMPOTENCY_CONFLICT": _("This move was already sent with other values. Scan the pallet again."),
    "PUTAWAY_PENDING": _("Pallet %(pallet)s has not been put away yet."),
    "RECONCILIATION_REQUIRED": _("The position of pallet %(pallet)s is in doubt. A supervisor must repair it first."),
}


def blocked(reason: str, **values: Any) -> BusinessError:
    return BusinessError(reason, REASONS[reason] % values, details={"blockReason": reason})
