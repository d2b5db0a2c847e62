"""What the pages of the two kinds share."""

from fractions import Fraction
from functools import partial
from operator import attrgetter
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.core import clock, display
from apps.core.admin import MasterAdmin, RecordAdmin, buttons
from apps.core.admin.timeline import Entry
from apps.core.types.quantities import QuantityField, show_quantity, unit_label
from apps.farm.rights.board import board
from apps.farm.rights.models import Allocation, Plan, Right, RightRefund
from apps.farm.rights.units import with_unit
from apps.orders.models import AfterSale
from apps.places.pictures import shown_picture


class MeasuredAdmin(RecordAdmin):
    """On a record's page and in its timeline, every quantity has the unit that `unit_column` leads to."""

    unit_column = "unit_code"

    def unit_of(self, row: Any, column: str) -> str:
        return attrgetter(self.unit_column)(row)

    def fact(self, request: HttpRequest, row: Any, name: str) -> tuple[Any, Any]:
        label, value = super().fact(request, row, name)
        return label, self._measured(row, name, value) if name in self._quantities().values() else value

    def history(self, request: HttpRequest, row: Any) -> list[Entry]:
        entries, columns = super().history(request, row), self._quantities()
        for entry in entries:
            for index, change in enumerate(entry.changes):
                if column := columns.get(str(change.label)):
                    before, after = (self._measured(row, column, value) for value in (change.before, change.after))
                    entry.changes[index] = change._replace(before=before, after=after)
        return entries

    def _quantities(self) -> dict[str, str]:
        """Their names, by label."""
        fields = [field for field in self.opts.concrete_fields if isinstance(field, QuantityField)]
        return {str(capfirst(field.verbose_name)): field.name for field in fields}

    def _measured(self, row: Any, column: str, shown: str) -> str:
        unit = self.unit_of(row, column)
        return f"{shown} {unit_label(unit)}" if unit and shown != display.EMPTY else shown


class PlanAdmin(MasterAdmin):
    list_display = ("name", "farm", "offer", "term_days", "price", "promised", "sold", "status")
    list_filter = ("status",)
    search_fields = ("name", "=plan_no")
    pictured_by = "cover_image"
    autocomplete_fields = ("farm", "zone")
    fixed_after_creation = ("farm", "sale_capacity")
    other_details = False
    # The kind's own inputs, which say what an order gets.
    offer_fields: tuple[str, ...]

    cover = shown_picture("cover_image", _("cover"))
    promised = with_unit(Plan, "promised_qty")
    minimum = with_unit(Plan, "minimum_qty")

    DELIVERY = ("freight_template", "unit_weight", "delivery_rules")
    MISHAPS = ("delay_tolerance_days", "exception_confirmation_days", "exception_rules")
    sections: Any = (
        (
            _("Plan on offer"),
            ("plan_no", "farm", "zone", "offer", "term_days", "season_start_at", "sold", "introduction", "cover"),
        ),
        (_("Price and deliveries"), ("price", "service_rate", "promised", "minimum", *DELIVERY)),
        (_("Mishaps"), MISHAPS),
    )

    def get_fieldsets(self, request: HttpRequest, obj: Any = None) -> Any:
        groups = {
            _("Plan on offer"): (
                "name",
                "farm",
                "zone",
                *self.offer_fields,
                "term_days",
                "season_start_at",
                "sale_capacity",
                "introduction",
            ),
            _("Price and deliveries"): (
                ("price", "service_rate"),
                ("promised_qty", "minimum_qty", "promised_unit"),
                *self.DELIVERY,
            ),
            _("Mishaps"): self.MISHAPS,
        }
        return [(title, {"fields": names}) for title, names in groups.items()]

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        """What publishing checked stays as it is while the plan is on sale."""
        checked = ("zone", *self.offer_fields, "term_days", "season_start_at", "promised_unit")
        on_sale = obj and obj.status == Plan.Status.ON_SALE
        return (*super().get_readonly_fields(request, obj), *(checked if on_sale else ()))

    def get_field_queryset(self, db: str | None, db_field: Any, request: HttpRequest) -> QuerySet:
        if db_field.name == "freight_template":
            return db_field.related_model.objects.filter(merchant__is_platform=True)
        return super().get_field_queryset(db, db_field, request)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return self.model.with_sold_count(super().get_queryset(request))

    @admin.display(description=_("sold / capacity"))
    def sold(self, plan: Any) -> str:
        return f"{plan.sold_count} / {plan.sale_capacity}"

    @admin.display(description=_("an order gets"))
    def offer(self, plan: Plan) -> str:
        return plan.describe_offer(plan.terms())


class RightAdmin(MeasuredAdmin):
    unit_column = "promised_unit"
    list_display = ("right_no", "plan", "user", "asset", "promised", "remaining", "term_end_at", "status")
    list_filter: Any = ("status", "created_at")
    search_fields = ("=right_no", "=order__order_no", "=user__username", "plan__name", "user__name")
    pictured_by = "plan__cover_image"
    more_columns = ("farm", "order")
    record_template = "farm/right.html"
    other_details = False
    sections = (
        (_("Order"), ("user", "plan", "order", "farm", "offer", "product_name", "created_at")),
        (_("Term"), ("asset", "allocated_at", "term_start_at", "term_end_at", "expected_output_at", "terminated_at")),
        (_("Entitlement"), ("promised", "remaining", "on_the_way", "delivered", "given_up", "minimum")),
        (
            _("Amounts"),
            (
                "service_refund_base_amount",
                "delivery_refund_base_amount",
                "refunded_unfulfilled_amount",
                "unserved_days",
            ),
        ),
    )

    promised = with_unit(Right, "promised_qty")
    minimum = with_unit(Right, "minimum_qty")
    remaining = with_unit(Right, "remaining_qty")
    on_the_way = with_unit(Right, "on_the_way_qty")
    delivered = with_unit(Right, "delivered_qty")
    given_up = with_unit(Right, "refunded_unfulfilled_qty")

    @admin.display(description=_("an order gets"))
    def offer(self, right: Right) -> str:
        return right.plan.describe_offer(right.rule_snapshot)

    @admin.display(description=_("allocated asset"))
    def asset(self, right: Right) -> str:
        return str(right.current_allocation.asset) if right.current_allocation else display.EMPTY

    def describe_size(self, right: Right, size: Fraction) -> str:
        return str(size)

    def page_context(self, request: HttpRequest, row: Any = None) -> dict[str, Any]:
        """Only the allocation screen reads the board."""
        shown = {"board": SimpleLazyObject(lambda: board(request, row, partial(self.describe_size, row)))}
        return {**super().page_context(request, row), **shown, "promise": row and self.offer(row)}

    def _reservation(self, row: Any) -> Any:
        return row.allocation_model().live(clock.now()).filter(right=row, status=Allocation.Status.RESERVED).first()

    def record_buttons(self, request: HttpRequest, row: Any) -> list[buttons.Button]:
        """A reservation runs out within minutes, so confirming it comes first."""
        page, reservation = display.admin_for(request, row.allocation_model()), self._reservation(row)
        urgent = buttons.offered(page, request, reservation, come_back=True) if page and reservation else []
        return [*urgent, *super().record_buttons(request, row)]

    def record_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        return {
            "reservation": self._reservation(row),
            "open_refund": row.refunds.filter(after_sale__status__in=AfterSale.OPEN).first(),
        }


class AllocationAdmin(MeasuredAdmin):
    list_filter = ("status",)
    search_fields = ("=allocation_no", "=right__right_no")


class RefundAdmin(MeasuredAdmin):
    unit_column = "right.promised_unit"
    list_display = ("kind", "right", "after_sale", "given_up", "unserved_days", "amount", "progress", "created_at")
    list_filter = ("kind",)
    search_fields = ("=right__right_no", "=after_sale__after_sale_no")

    @admin.display(description=_("quantity given up"))
    def given_up(self, refund: RightRefund) -> str:
        return show_quantity(refund.quantity, refund.right.promised_unit)

    @admin.display(description=_("status"))
    def progress(self, refund: RightRefund) -> str:
        return display.badge(refund.after_sale.status, refund.after_sale.get_status_display())
