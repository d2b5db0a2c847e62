from typing import Any

from django.contrib import admin
from django.core.paginator import Paginator
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.core import clock, display, spreadsheets
from apps.core.admin import MasterAdmin, Queue
from apps.core.admin.buttons import Button
from apps.core.operations.starting import import_button
from apps.overseas.resources import queries
from apps.overseas.resources.admin_base import LabelledAdmin, OverseasAdmin
from apps.overseas.resources.commands import MANAGE
from apps.overseas.resources.labels import label_page
from apps.overseas.resources.models import (
    BatchItem,
    Location,
    LocationType,
    OverseasWarehouse,
    Pallet,
    PalletOperation,
    ResourceLock,
)
from apps.overseas.resources.models.locations import A0_CODE, A0_ZONE
from apps.overseas.resources.operators import panel

SLOTS_PER_MAP = 600
THRESHOLDS = ("overflow_warn_count", "overflow_warn_hours", "overflow_limit")


@admin.register(OverseasWarehouse)
class WarehouseAdmin(OverseasAdmin, MasterAdmin):
    list_display = ("code", "name", "time_zone", "receiving_enabled", "announced_warning", "status")
    search_fields = ("code", "name")
    fields = ("code", "name", "address", "time_zone", "receiving_enabled", THRESHOLDS)
    fixed_after_creation = ("code",)
    record_template = "overseas/warehouse.html"
    pages = {"export": _("Export slots"), "a0_label": ""}
    queues = (Queue(_("A0 warnings"), MANAGE, {"announced_warning__in": "crowded,stale,full"}, alarm=True),)

    def record_buttons(self, request: HttpRequest, row: OverseasWarehouse) -> list[Button]:
        in_panel = [display.admin_url(self, "command", row.pk, command.code) for command in panel.IN_PANEL]
        own = [button for button in super().record_buttons(request, row) if button.url not in in_panel]
        return [*own, *filter(None, [import_button(request, Location, f"warehouse={row.pk}")])]

    def record_context(self, request: HttpRequest, row: OverseasWarehouse) -> dict[str, Any]:
        slots = row.locations.filter(location_type=LocationType.NORMAL).order_by("zone_code", "location_code")
        if zone := request.GET.get("zone", ""):
            slots = slots.filter(zone_code=zone)
        return {
            **super().record_context(request, row),
            "operators": panel.operators_panel(self, request, row),
            "overflow": queries.overflow(row, clock.now()),
            "a0": row.locations.filter(shared_overflow=True).first(),
            "zones": queries.zones(row),
            "zone": zone,
            "map": Paginator(queries.with_occupancy(slots), SLOTS_PER_MAP).get_page(request.GET.get("page")),
        }

    def dialog_initial(self, request: HttpRequest, row: OverseasWarehouse) -> dict[str, Any]:
        return panel.chosen_operator(request, row)

    def a0_label(self, request: HttpRequest, warehouse: OverseasWarehouse) -> Any:
        """The sign goes up before the first pallet creates A0."""
        return label_page(request, [(A0_CODE, f"{warehouse.code} · {A0_ZONE}")])

    def export(self, request: HttpRequest, warehouse: OverseasWarehouse) -> Any:
        """In the form that the import reads."""
        slots = warehouse.locations.filter(location_type=LocationType.NORMAL).order_by("zone_code", "location_code")
        header = [_("Slot code"), _("Storage zone"), _("maximum load (kg)")]
        rows = slots.values_list("location_code", "zone_code", "max_load_kg").iterator()
        title = warehouse.locations.model._meta.verbose_name_plural
        return spreadsheets.download(f"{title} {warehouse.code.replace('/', '-')}.xlsx", header, rows)


@admin.register(Location)
class LocationAdmin(LabelledAdmin):
    list_display = ("location_code", "warehouse", "zone_code", "location_type", "status", "occupancy", "availability")
    list_filter = ("location_type", "status", "enabled", "blocked")
    search_fields = ("^location_code", "=zone_code", "=warehouse__code")
    ordering = ("warehouse", "zone_code", "location_code")
    sections = (
        (_("Details"), ("warehouse", "zone_code", "location_type", "shared_overflow", "occupancy", "load")),
        (_("Availability"), ("availability", "disabled_reason", "version")),
    )
    other_details = False
    queues = (
        Queue(_("Slots reported blocked"), MANAGE, {"blocked": "1"}),
        Queue(_("Occupied slots without a pallet"), MANAGE, {"status": "OCCUPIED", "pallets__isnull": "1"}, alarm=True),
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return queries.with_occupancy(super().get_queryset(request))

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == "pallets__isnull" or super().lookup_allowed(lookup, value, request)

    def label_of(self, row: Any) -> tuple[str, str]:
        return row.location_code, f"{row.warehouse_code} · {row.zone_code}"

    @admin.display(description=_("holds"))
    def occupancy(self, row: Any) -> str:
        if row.non_exclusive:
            return _("%(count)s pallets") % {"count": row.pallet_count}
        return row.pallet_code or display.EMPTY

    @admin.display(description=_("Availability"))
    def availability(self, row: Location) -> str:
        if row.blocked:
            return display.badge("exception", _("reported blocked"))
        return display.badge("enabled", _("Enabled")) if row.enabled else display.badge("disabled", _("Disabled"))

    @admin.display(description=_("maximum load (kg)"))
    def load(self, row: Location) -> Any:
        if row.shared_overflow:
            return _("Not used to judge capacity")
        return display.show_value(Location._meta.get_field("max_load_kg"), row.max_load_kg)


@admin.register(Pallet)
class PalletAdmin(LabelledAdmin):
    list_display = ("pallet_code", "warehouse", "location", "location_type", "placed_at", "status")
    list_filter = ("status", "location_type")
    search_fields = ("^pallet_code", "=location__location_code")


@admin.register(ResourceLock)
class ResourceLockAdmin(OverseasAdmin):
    list_display = ("created_at", "pallet", "location", "customer_id", "status")
    list_filter = ("status",)
    search_fields = ("=pallet__pallet_code", "=reservation_key")


@admin.register(BatchItem)
class BatchItemAdmin(OverseasAdmin):
    list_display = ("created_at", "pallet", "lock", "reserved_location_id", "already_placed")
    search_fields = ("=pallet__pallet_code",)


@admin.register(PalletOperation)
class PalletOperationAdmin(OverseasAdmin):
    list_display = ("occurred_at", "pallet", "operation_type", "from_location_code", "to_location_code", "reason")
    list_filter = ("operation_type",)
    search_fields = ("=pallet__pallet_code", "=operation_key")
