from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.history.audit import audited_values, write_audit
from apps.core.operations.imports import start_import
from apps.core.operations.models import Operation
from apps.core.records import bulk
from apps.core.spreadsheets import xlsx_bytes
from apps.overseas.resources import forms, reservations
from apps.overseas.resources.in_use import SLOT_USES
from apps.overseas.resources.models import Location, OverseasWarehouse, Pallet, ResourceLock
from apps.overseas.resources.models.locations import A0_CODE, A0_ZONE, RECEIVING_CODE
from apps.overseas.resources.reasons import blocked
from apps.overseas.resources.slot_lists import Slot, columns, expand, new_slots

MANAGE = "resources.manage_location"


def _refuse_if_used(location: Location, pallet: Any) -> None:
    if pallet:
        raise blocked("LOCATION_IN_USE", location=location, pallet=pallet)


def _require_unreferenced(ctx: Context, location: Location, **inputs: Any) -> None:
    """Before the transaction, which may not reach into other apps' tables."""
    if location.non_exclusive:
        raise blocked("LOCATION_RESERVED", location=location)
    for use in SLOT_USES.values():
        _refuse_if_used(location, use.pallet_using(location))


def _require_vacant(location: Location) -> None:
    lock = ResourceLock.objects.filter(location=location, status=ResourceLock.Status.ACTIVE).first()
    _refuse_if_used(location, location.pallets.first() or (lock and lock.pallet))


def _require_available(warehouse_id: int, code: str, zone: str, keeping: int | None = None) -> None:
    if reserved := {code, zone} & {A0_CODE, A0_ZONE, RECEIVING_CODE}:
        raise blocked("LOCATION_RESERVED", location=min(reserved))
    if Location.objects.filter(warehouse=warehouse_id, location_code=code).exclude(pk=keeping or 0).exists():
        raise blocked("LOCATION_EXISTS", location=code)


def _slot_command(code: str, label: Any, when: Callable[[Location], bool] = bool, **options: Any) -> Any:
    """A change of a normal slot that nothing refers to."""
    options = {"perm": MANAGE, "precheck": _require_unreferenced, **options}
    return command(code, label=label, when=lambda slot: not slot.non_exclusive and when(slot), **options)


@command("OS_LOCATION_CREATE", label=_("New slot"), perm=MANAGE, form=forms.SlotForm)
def create_location(
    ctx: Context,
    warehouse: OverseasWarehouse,
    *,
    location_code: str,
    zone_code: str,
    max_load_kg: Decimal | None = None,
) -> Location:
    _require_available(warehouse.pk, location_code, zone_code)
    location = warehouse.locations.create(location_code=location_code, zone_code=zone_code, max_load_kg=max_load_kg)
    write_audit(ctx, location, {}, audited_values(location))
    return location


@command("OS_LOCATION_IMPORT", label=_("Import slots"), perm=MANAGE, in_admin=False)
def import_locations(ctx: Context, warehouse: OverseasWarehouse, *, slots: Sequence[Slot]) -> int:
    new = new_slots(warehouse, slots)
    rows = [
        {"warehouse_id": warehouse.pk, "location_code": code, "zone_code": zone, "max_load_kg": load}
        for _row, code, zone, load in new
    ]
    bulk.insert(Location, rows)
    write_audit(ctx, warehouse, {}, {"slots_created": len(new)})
    return len(new)


@command(
    "OS_LOCATION_RANGE",
    label=_("Create slots by range"),
    perm=MANAGE,
    form=forms.RangeForm,
    hint=_("You see the slots before they are created."),
    saga=True,
    usual=True,
)
def preview_range(
    ctx: Context, warehouse: OverseasWarehouse, *, pattern: str, zone_code: str, max_load_kg: Decimal | None = None
) -> Operation:
    """The range becomes a file, and goes the way of any other."""
    code = columns()["code"].field
    try:
        rows = [(code.clean(text), zone_code, max_load_kg) for text in expand(pattern)]
    except ValidationError as error:
        raise errors.invalid(error.messages[0]) from None
    content = xlsx_bytes(("code", "zone", "max load"), rows)
    return start_import(ctx, model=Location._meta.label, content=content, options=f"warehouse={warehouse.pk}")


@_slot_command("OS_LOCATION_EDIT", _("Edit"), form=forms.SlotForm, parents=("warehouse",))
def edit_location(
    ctx: Context, location: Location, *, location_code: str, zone_code: str, max_load_kg: Decimal | None = None
) -> None:
    _require_vacant(location)
    _require_available(location.warehouse_id, location_code, zone_code, keeping=location.pk)
    location.location_code, location.zone_code, location.max_load_kg = location_code, zone_code, max_load_kg
    location.store(ctx)


def _disable(ctx: Context, location: Location, reason: str) -> None:
    _require_vacant(location)
    location.enabled, location.disabled_reason = False, reason
    location.store(ctx)


@_slot_command("OS_LOCATION_DISABLE", _("Disable"), lambda slot: slot.enabled, form=ReasonForm, danger=True)
def disable_location(ctx: Context, location: Location, *, reason: str) -> None:
    _disable(ctx, location, reason)


@_slot_command(
    "OS_LOCATION_BLOCK",
    _("Report as blocked"),
    lambda slot: slot.enabled,
    perm="resources.report_location",
    form=ReasonForm,
    hint=_("No pallet can go there until a supervisor enables it again."),
    in_admin=False,
)
def report_blocked(ctx: Context, location: Location, *, reason: str) -> None:
    location.blocked = True
    _disable(ctx, location, reason)


@command("OS_LOCATION_ENABLE", label=_("Enable"), perm=MANAGE, when=lambda slot: not slot.enabled, usual=True)
def enable_location(ctx: Context, location: Location) -> None:
    location.enabled, location.blocked, location.disabled_reason = True, False, ""
    location.store(ctx)


@_slot_command("OS_LOCATION_DELETE", _("Delete"), hint=_("Past moves keep its code."), danger=True)
def delete_location(ctx: Context, location: Location) -> OverseasWarehouse:
    _require_vacant(location)
    write_audit(ctx, location.warehouse, {"slot_deleted": location.location_code}, {"slot_deleted": None})
    Location.objects.filter(pk=location.pk).delete()
    return location.warehouse


@_slot_command(
    "OS_LOCATION_VACATE",
    _("Mark as vacant"),
    # The admin's rows know their pallet, so only a slot without one shows the button.
    lambda slot: slot.status == Location.Status.OCCUPIED and not getattr(slot, "pallet_count", 0),
    form=ReasonForm,
    hint=_("It is marked as occupied, but no pallet is recorded there. Look at the slot first."),
)
def vacate_location(ctx: Context, location: Location, *, reason: str) -> None:
    _require_vacant(location)
    location.status = Location.Status.IDLE
    location.store(ctx)


@command(
    "OS_PALLET_SCRAP",
    label=_("Scrap"),
    perm="resources.scrap_pallet",
    form=ReasonForm,
    hint=_("Its code can never be used again."),
    states=Pallet.scrap.sources,
    danger=True,
)
def scrap_pallet(ctx: Context, pallet: Pallet, *, reason: str) -> None:
    reservations.write_off(ctx, pallet)


@command(
    "OS_WAREHOUSE_ENABLE",
    label=_("Enable"),
    perm="resources.change_warehouse",
    states=OverseasWarehouse.enable.sources,
    usual=True,
)
def enable_warehouse(ctx: Context, warehouse: OverseasWarehouse) -> None:
    warehouse.enable(ctx)


@command(
    "OS_WAREHOUSE_DISABLE",
    label=_("Disable"),
    perm="resources.change_warehouse",
    form=ReasonForm,
    states=OverseasWarehouse.disable.sources,
    danger=True,
)
def disable_warehouse(ctx: Context, warehouse: OverseasWarehouse, *, reason: str) -> None:
    if pallet := Pallet.objects.filter(warehouse=warehouse, status=Pallet.Status.ACTIVE).first():
        raise blocked("PALLET_IN_USE", pallet=pallet)
    warehouse.disable(ctx)
