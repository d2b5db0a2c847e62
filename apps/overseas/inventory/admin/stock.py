from collections.abc import Iterator
from typing import Any

from django import forms
from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils import timezone
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from apps.core import display, errors, spreadsheets
from apps.core.admin import MasterAdmin, Queue
from apps.core.scopes.filter import scoped
from apps.core.views import refusal
from apps.overseas.inventory import queries
from apps.overseas.inventory.commands.moves import REPAIR
from apps.overseas.inventory.commands.stock import APPROVE
from apps.overseas.inventory.models import (
    Count,
    Customer,
    CustomerSku,
    Flow,
    Move,
    Position,
    RepairCase,
    Reservation,
    StockPallet,
)
from apps.overseas.inventory.models.moves import Finding
from apps.overseas.inventory.models.stock import BUCKETS, HOLDS_GOODS, bucket_label
from apps.overseas.resources.admin_base import LabelledAdmin, OverseasAdmin
from apps.overseas.resources.models import LocationType, Warehouse

QUANTITIES = tuple(f"{bucket}_qty" for bucket in BUCKETS)
CHANGES = tuple(f"{bucket}_change" for bucket in BUCKETS)
OF_POSITION = ("position__pallet", "position__sku")
MAX_EXPORT = 100_000


def export_flows(request: HttpRequest, name: str, flows: QuerySet[Flow]) -> Any:
    """For rows of the flows' own admin, which know their warehouse's time zone."""
    if flows[MAX_EXPORT:].exists():
        message = _("At most %(limit)s rows export at once. Filter the stock movements by date.") % {
            "limit": MAX_EXPORT
        }
        return refusal(request, errors.invalid(message))
    header = [_("occurred at"), _("type"), _("document no."), _("customer"), _("SKU"), _("name"), _("pallet")]
    header += [_("from slot"), _("slot code"), *map(bucket_label, BUCKETS)]

    def rows() -> Iterator[list[Any]]:
        for flow in flows.select_related("position__customer").order_by("pk").iterator():
            position = flow.position
            with timezone.override(flow.local_zone):  # type: ignore[attr-defined]
                when = f"{timezone.localtime(flow.occurred_at):%Y-%m-%d %H:%M:%S %Z}"
            yield [
                *(when, flow.get_flow_type_display(), flow.business_no, position.customer.code, position.sku.code),
                *(position.sku.name, position.pallet.pallet_code, flow.from_location_code, flow.location_code),
                *(getattr(flow, name) for name in CHANGES),
                flow.reason,
            ]

    return spreadsheets.download(f"{name}.xlsx", [*header, _("reason")], rows())


@admin.register(Customer)
class CustomerAdmin(OverseasAdmin, MasterAdmin):
    list_display = ("code", "name", "site", "contact", "is_active")
    search_fields = ("^code", "name")
    fields = ("warehouse_id", "code", "name", "contact", "is_active")
    fixed_after_creation = ("warehouse_id", "code")
    pages = {"movements": _("Export movements")}

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "warehouse_id":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        choices = [(row.pk, str(row)) for row in scoped(request.user, Warehouse.objects.order_by("code"))]
        return forms.TypedChoiceField(label=_("Warehouse"), choices=choices, coerce=int, widget=UnfoldAdminSelectWidget)

    def movements(self, request: HttpRequest, customer: Customer) -> Any:
        flows = display.admin_for(request, Flow)
        if flows is None:
            raise PermissionDenied
        rows = flows.get_queryset(request).filter(position__customer=customer)
        return export_flows(request, f"movements-{customer.pk}", rows)


@admin.register(CustomerSku)
class CustomerSkuAdmin(OverseasAdmin, MasterAdmin):
    list_display = ("code", "name", "customer", "site", "is_active")
    search_fields = ("^code", "name", "=customer__code")
    autocomplete_fields = ("customer",)
    fixed_after_creation = ("customer", "code")


@admin.register(StockPallet)
class StockPalletAdmin(LabelledAdmin):
    list_display = ("pallet_code", "site", "warehouse_location_code", "location_type", "putaway", "updated_at")
    list_filter = ("in_use", "location_type", "needs_repair", "relabelling")
    search_fields = ("^pallet_code", "=warehouse_location_code")
    sections = ((_("Details"), ("site", "warehouse_location_id", "relabelling", "checked_at")),)
    other_details = False
    record_template = "overseas/pallet.html"
    queues = (Queue(_("Pallets to put away"), "inventory.move_pallet", {"location_type__exact": "VIRTUAL"}),)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return queries.surveyed(super().get_queryset(request))

    def record_context(self, request: HttpRequest, row: StockPallet) -> dict[str, Any]:
        return {**super().record_context(request, row), "pallets": queries.states([row])}

    @admin.display(description=_("putaway status"))
    def putaway(self, row: StockPallet) -> str:
        return queries.putaway_badge(queries.putaway_status(row))


class HoldsGoods(admin.SimpleListFilter):
    title = _("stock")
    parameter_name = "holds"

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [("goods", _("Holds goods")), ("held", _("on hold"))]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        wanted = {"goods": HOLDS_GOODS, "held": Q(hold_qty__gt=0)}
        return queryset.filter(wanted.get(self.value() or "", Q()))


@admin.register(Position)
class PositionAdmin(OverseasAdmin):
    list_display = ("sku", "customer", "pallet", "slot", *QUANTITIES, "received_at")
    list_filter = (HoldsGoods, "pallet__location_type")
    search_fields = ("^sku__code", "sku__name", "=customer__code", "=pallet__pallet_code", "=warehouse_location_code")

    @admin.display(description=_("slot"), ordering="warehouse_location_code")
    def slot(self, row: Position) -> str:
        if row.pallet.location_type == LocationType.SHARED_OVERFLOW:
            return display.badge("pending", LocationType.SHARED_OVERFLOW.label)
        return row.warehouse_location_code or display.EMPTY


@admin.register(Flow)
class FlowAdmin(OverseasAdmin):
    list_display = ("occurred_at", "flow_type", "position", "location_code", *CHANGES, "business_no")
    list_filter = ("flow_type", "occurred_at")
    list_select_related = OF_POSITION
    search_fields = (
        "=business_no",
        "=position__customer__code",
        "=position__sku__code",
        "=position__pallet__pallet_code",
    )
    list_pages = {"export": _("Export movements")}

    def export(self, request: HttpRequest, rows: QuerySet) -> Any:
        return export_flows(request, "movements", rows)


@admin.register(Count)
class CountAdmin(OverseasAdmin):
    list_display = ("count_no", "position", "book_qty", "counted_qty", "counted_by", "created_at", "status")
    list_filter = ("status",)
    list_select_related = OF_POSITION
    search_fields = ("=count_no", "=position__pallet__pallet_code")
    queues = (Queue(_("Counts to approve"), APPROVE, {"status": "PENDING"}),)


@admin.register(Move)
class MoveAdmin(OverseasAdmin):
    list_display = ("created_at", "pallet", "source_code", "target_code", "channel", "operator", "status")
    list_filter = ("status", "channel")
    search_fields = ("=move_no", "=pallet__pallet_code")
    sections = ((_("Details"), (*list_display[:-1], "reason", "overrides_free_slots", "last_error")),)
    queues = (Queue(_("Stuck moves"), REPAIR, {"status": "COMPENSATION_REQUIRED"}, alarm=True),)


@admin.register(RepairCase)
class RepairCaseAdmin(OverseasAdmin):
    list_display = ("case_no", "site", "pallet", "findings", "created_at", "status")
    list_filter = ("status",)
    search_fields = ("=case_no", "=pallet__pallet_code")
    sections = ((_("Details"), ("site", "pallet", "findings", "booked_slot", "remark", "created_at")),)
    other_details = False
    record_template = "overseas/pallet.html"
    queues = (Queue(_("Pallets to repair"), REPAIR, {"status": "PENDING"}),)

    def record_context(self, request: HttpRequest, row: RepairCase) -> dict[str, Any]:
        return {**super().record_context(request, row), "pallets": queries.states([queries.survey(row.pallet_id)])}

    @admin.display(description=_("findings"))
    def findings(self, row: RepairCase) -> str:
        return " ".join(str(Finding(code).label) for code in row.finding_codes.split())

    @admin.display(description=_("where its stock is booked"))
    def booked_slot(self, row: RepairCase) -> str:
        codes = row.pallet.positions.filter(HOLDS_GOODS).values_list("warehouse_location_code", flat=True)
        return ", ".join(sorted(set(codes))) or display.EMPTY


@admin.register(Reservation)
class ReservationAdmin(OverseasAdmin):
    list_display = ("created_at", "pallet", "customer", "resource_lock_id", "released_at")
    search_fields = ("=pallet__pallet_code",)
