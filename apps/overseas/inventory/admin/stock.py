from collections.abc import Sequence
from typing import Any

from django import forms
from django.contrib import admin
from django.db.models import Q, QuerySet
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from apps.core import display
from apps.core.admin import MasterAdmin, Queue
from apps.core.admin.buttons import Button
from apps.core.admin.neighbours import Table
from apps.core.scopes.filter import scoped
from apps.core.types.ids import is_id
from apps.overseas.inventory import queries
from apps.overseas.inventory.admin import photos, statement
from apps.overseas.inventory.commands.counts import APPROVE
from apps.overseas.inventory.commands.moves import REPAIR
from apps.overseas.inventory.models import (
    Count,
    Customer,
    CustomerSku,
    Flow,
    Move,
    Position,
    RepairCase,
    Reservation,
    SkuStock,
    StockPallet,
)
from apps.overseas.inventory.models.moves import Finding
from apps.overseas.inventory.models.stock import BUCKETS, HOLD_PARTS, HOLDS_GOODS, bucket_label
from apps.overseas.resources.admin_base import LabelledAdmin, OverseasAdmin
from apps.overseas.resources.models import LocationType, OverseasWarehouse
from apps.overseas.resources.queries import with_warehouse

COLUMNS = ("receiving", "available", "hold", *HOLD_PARTS, "allocated", "picked")
QUANTITIES = tuple(f"{name}_qty" for name in COLUMNS)
CHANGES = tuple(f"{bucket}_change" for bucket in BUCKETS)
OF_CUSTOMER = "position__customer"
OF_POSITION = ("position__pallet", "position__sku")


def _list_url(request: HttpRequest, model: Any, lookup: str, customer: Customer) -> str:
    page = display.admin_for(request, model)
    return f"{display.admin_url(page, 'changelist')}?{lookup}={customer.pk}" if page else ""


@admin.display(description=_("customer"))
def customer_code(page: Any, sku: CustomerSku) -> str:
    return sku.customer.code


@admin.register(Customer)
class CustomerAdmin(OverseasAdmin, MasterAdmin):
    list_display = ("code", "name", "site", "contact", "is_active")
    search_fields = ("^code", "name")
    fields = ("warehouse_id", "code", "name", "contact", "is_active")
    fixed_after_creation = ("warehouse_id", "code")
    pages = {"statement": ""}

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name != "warehouse_id":
            return super().formfield_for_dbfield(db_field, request, **kwargs)
        choices = [(row.pk, str(row)) for row in scoped(request.user, OverseasWarehouse.objects.order_by("code"))]
        return forms.TypedChoiceField(label=_("Warehouse"), choices=choices, coerce=int, widget=UnfoldAdminSelectWidget)

    def record_context(self, request: HttpRequest, row: Customer) -> dict[str, Any]:
        flows = _list_url(request, Flow, OF_CUSTOMER, row)
        links = [
            (capfirst(SkuStock._meta.verbose_name_plural), _list_url(request, SkuStock, "customer", row)),
            (statement.TITLE, flows and display.admin_url(self, "statement", row.pk)),
            (capfirst(Flow._meta.verbose_name_plural), flows),
        ]
        return {"pages": [(text, url) for text, url in links if url]}

    def statement(self, request: HttpRequest, customer: Customer) -> Any:
        return statement.statement_page(self, request, customer, _list_url(request, Flow, OF_CUSTOMER, customer))


@admin.register(CustomerSku)
class CustomerSkuAdmin(OverseasAdmin, MasterAdmin):
    list_display = ("code", "name", "barcode", "customer", "site", "is_active")
    search_fields = ("^code", "name", "=barcode", "=customer__code")
    autocomplete_fields = ("customer",)
    fixed_after_creation = ("customer", "code")
    # As the import reads them.
    exported = ("site", "customer_code", "code", "name", "barcode", "is_active")

    customer_code = customer_code

    def get_field_queryset(self, db: str | None, db_field: Any, request: HttpRequest) -> QuerySet:
        return with_warehouse(super().get_field_queryset(db, db_field, request))


@admin.register(StockPallet)
class StockPalletAdmin(LabelledAdmin):
    list_display = ("pallet_code", "site", "warehouse_location_code", "location_type", "putaway", "updated_at")
    list_only = ("site", "updated_at")
    list_filter = ("in_use", "location_type", "needs_repair", "relabelling")
    search_fields = ("^pallet_code", "=warehouse_location_code")
    sections = ((_("Details"), ("site", "warehouse_location_id", "relabelling", "checked_at")),)
    other_details = False
    record_template = "overseas/pallet.html"
    queues = (Queue(_("Pallets to put away"), "inventory.move_pallet", {"location_type": "VIRTUAL"}),)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return queries.surveyed(super().get_queryset(request))

    def record_buttons(self, request: HttpRequest, row: StockPallet) -> list[Button]:
        """The page says why a pallet cannot be moved."""
        moving = display.admin_url(self, "command", row.pk, "OS_MOVE")
        can_move = all(state.can_move for state in queries.states([row]))
        return [button for button in super().record_buttons(request, row) if can_move or button.url != moving]

    def record_context(self, request: HttpRequest, row: StockPallet) -> dict[str, Any]:
        return {
            **super().record_context(request, row),
            "pallets": queries.states([row]),
            "evidence": photos.of_pallet(row),
        }

    @admin.display(description=_("putaway status"))
    def putaway(self, row: StockPallet) -> str:
        return queries.putaway_badge(queries.putaway_status(row))


class HoldsGoods(admin.SimpleListFilter):
    title = _("stock")
    parameter_name = "holds"

    KINDS = {
        "goods": (_("Holds goods"), HOLDS_GOODS),
        "held": (_("on hold"), Q(hold_qty__gt=0)),
        **{part: (bucket_label(part), Q(**{f"{part}_qty__gt": 0})) for part in HOLD_PARTS},
    }

    def lookups(self, request: HttpRequest, model_admin: Any) -> list[tuple[str, Any]]:
        return [(kind, label) for kind, (label, _test) in self.KINDS.items()]

    def queryset(self, request: HttpRequest, queryset: QuerySet) -> QuerySet:
        kind = self.KINDS.get(self.value() or "")
        return queryset.filter(kind[1]) if kind else queryset


def _sum_column(name: str, label: Any) -> Any:
    @admin.display(description=label, ordering=name)
    def column(page: Any, row: SkuStock) -> int:
        return int(getattr(row, name))

    column.__name__ = name
    return column


@admin.register(SkuStock)
class SkuStockAdmin(OverseasAdmin):
    list_display = ("code", "name", "customer", "site", "on_hand_qty", *QUANTITIES[1:], "receiving_qty")
    list_filter = (HoldsGoods,)
    search_fields = ("^code", "name", "=barcode", "=customer__code", "customer__name")
    ordering = ("customer_id", "code")
    sections = ((_("Details"), ("barcode", *list_display[2:])),)
    other_details = False
    exported = ("site", "customer_code", "code", "name", "barcode", *list_display[4:])

    customer_code = customer_code
    on_hand_qty = _sum_column("on_hand_qty", _("on the books"))
    receiving_qty, available_qty, hold_qty, damaged_qty, missing_qty, allocated_qty, picked_qty = (
        _sum_column(f"{name}_qty", bucket_label(name)) for name in COLUMNS
    )

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return queries.with_stock(super().get_queryset(request))

    def neighbours(self, request: HttpRequest, row: SkuStock) -> list[Table]:
        return super().neighbours(request, CustomerSku(pk=row.pk))


@admin.register(Position)
class PositionAdmin(OverseasAdmin):
    list_display = ("sku", "customer", "site", "pallet", "slot", *QUANTITIES, "received_at")
    list_filter = (HoldsGoods, "pallet__location_type")
    search_fields = ("^sku__code", "sku__name", "=customer__code", "=pallet__pallet_code", "=warehouse_location_code")

    def table_columns(self, rows: Sequence[Any], without: str) -> list[str]:
        idle = {name for name in QUANTITIES if not any(getattr(row, name) for row in rows)} - {"available_qty"}
        if without == "pallet":
            idle.add("slot")
        elif without in ("customer", "sku"):
            idle |= {"customer", "received_at"}
        return [name for name in super().table_columns(rows, without) if name not in idle]

    @admin.display(description=_("slot"), ordering="warehouse_location_code")
    def slot(self, row: Position) -> str:
        if not row.total_qty:  # Its pallet may have gone on with other goods.
            return display.EMPTY
        if row.pallet.location_type == LocationType.SHARED_OVERFLOW:
            return display.badge("pending", LocationType.SHARED_OVERFLOW.label)
        return row.warehouse_location_code or display.EMPTY


@admin.register(Flow)
class FlowAdmin(OverseasAdmin):
    list_display = ("occurred_at", "flow_type", "site", "position", "location_code", *CHANGES, "business_no")
    list_filter = ("flow_type",)
    list_select_related = (*OF_POSITION, OF_CUSTOMER)
    search_fields = (
        "=business_no",
        "=position__customer__code",
        "=position__sku__code",
        "=position__pallet__pallet_code",
    )
    exported = (
        "occurred_at",
        "flow_type",
        "business_no",
        "customer_code",
        "sku_code",
        "sku_name",
        "pallet_code",
        "from_location_code",
        "location_code",
        *CHANGES,
        "reason",
        "damaged_change",
        "missing_change",
        "site",
    )

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == OF_CUSTOMER or super().lookup_allowed(lookup, value, request)

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        chosen = request.GET.get(OF_CUSTOMER, "")
        customers = with_warehouse(scoped(request.user, Customer.objects.all()))
        customer = customers.filter(pk=chosen).first() if is_id(chosen) else None
        return super().changelist_view(request, {"of_customer": customer, **(extra_context or {})})

    @admin.display(description=_("customer"))
    def customer_code(self, row: Flow) -> str:
        return row.position.customer.code

    @admin.display(description=_("SKU"))
    def sku_code(self, row: Flow) -> str:
        return row.position.sku.code

    @admin.display(description=_("name"))
    def sku_name(self, row: Flow) -> str:
        return row.position.sku.name

    @admin.display(description=_("pallet"))
    def pallet_code(self, row: Flow) -> str:
        return row.position.pallet.pallet_code


@admin.register(Count)
class CountAdmin(OverseasAdmin):
    list_display = ("count_no", "position", "site", "book_qty", "counted_qty", "counted_by", "created_at", "status")
    list_filter = ("status",)
    list_select_related = OF_POSITION
    search_fields = ("=count_no", "=position__pallet__pallet_code")
    queues = (Queue(_("Counts to approve"), APPROVE, {"status": "PENDING"}, second_person=True),)


@admin.register(Move)
class MoveAdmin(OverseasAdmin):
    list_display = ("created_at", "site", "pallet", "source_code", "target_code", "channel", "operator", "status")
    list_filter = ("status", "channel")
    search_fields = ("=move_no", "=pallet__pallet_code")
    sections = (
        (
            _("Details"),
            (*list_display[:-1], "reason", "overrides_free_slots", "failure_count", "next_retry_at", "last_error"),
        ),
    )
    other_details = False
    queues = (Queue(_("Stuck moves"), REPAIR, {"status": "COMPENSATION_REQUIRED"}, alarm=True),)


@admin.register(RepairCase)
class RepairCaseAdmin(OverseasAdmin):
    list_display = ("case_no", "pallet", "site", "findings", "created_at", "status")
    list_filter = ("status",)
    search_fields = ("=case_no", "=pallet__pallet_code")
    sections = ((_("Details"), ("site", "pallet", "findings", "booked_slot", "remark", "created_at")),)
    other_details = False
    record_template = "overseas/pallet.html"
    queues = (Queue(_("Pallets to repair"), REPAIR, {"status": "PENDING"}),)

    def record_context(self, request: HttpRequest, row: RepairCase) -> dict[str, Any]:
        is_open = row.status == RepairCase.Status.PENDING
        pallets = queries.states([queries.survey(row.pallet_id)]) if is_open else []
        return {**super().record_context(request, row), "pallets": pallets}

    @admin.display(description=_("findings"))
    def findings(self, row: RepairCase) -> str:
        return " ".join(str(Finding(code).label) for code in row.finding_codes.split())

    @admin.display(description=_("where its stock is booked"))
    def booked_slot(self, row: RepairCase) -> str:
        if row.status != RepairCase.Status.PENDING:
            flows = Flow.objects.filter(flow_type=Flow.Type.REPAIR, business_no=row.case_no)
            changes = sorted(set(flows.values_list("from_location_code", "location_code")))
            return ", ".join(f"{source or display.EMPTY} → {target}" for source, target in changes) or display.EMPTY
        codes = row.pallet.positions.filter(HOLDS_GOODS).values_list("warehouse_location_code", flat=True)
        return ", ".join(sorted(set(codes))) or display.EMPTY


@admin.register(Reservation)
class ReservationAdmin(OverseasAdmin):
    list_display = ("created_at", "pallet", "customer", "resource_lock_id", "released_at")
    search_fields = ("=pallet__pallet_code",)
