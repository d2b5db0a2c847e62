"""What the pages of the two kinds share."""

from collections.abc import Callable
from fractions import Fraction
from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy as _

from apps.core import clock, display
from apps.core.admin import MasterAdmin, RecordAdmin, dialogs
from apps.core.types.quantities import show_quantity
from apps.farm.rights.board import board
from apps.farm.rights.models import Allocation, Plan, Right, RightRefund
from apps.orders.models import AfterSale
from apps.places.pictures import shown_picture


def with_unit(model: Any, column: str, unit: str = "promised_unit") -> Callable[..., str]:
    """An admin method that shows a quantity together with its unit."""

    @admin.display(description=model._meta.get_field(column).verbose_name, ordering=column)
    def shown(self: Any, row: Any) -> str:
        return show_quantity(getattr(row, column), getattr(row, unit))

    return shown


class PlanAdmin(MasterAdmin):
    list_display = ("name", "farm", "offer", "term_days", "price", "promised", "sold", "status")
    list_filter = ("status",)
    search_fields = ("name", "=plan_no")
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


class RightAdmin(RecordAdmin):
    list_display = ("right_no", "user", "plan", "asset", "promised", "remaining", "term_end_at", "status")
    list_filter: Any = ("status", "created_at")
    search_fields = ("=right_no", "=order__order_no", "=user__username", "plan__name")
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

    def describe_size(self, asset: Any, size: Fraction) -> str:
        return str(size)

    def page_context(self, request: HttpRequest, row: Any = None) -> dict[str, Any]:
        """Only the allocation screen reads the board."""
        shown = {"board": SimpleLazyObject(lambda: board(request, row, self.describe_size))}
        return {**super().page_context(request, row), **shown, "promise": row and self.offer(row)}

    def record_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        model = row.allocation_model()
        reservation = model.live(clock.now()).filter(right=row, status=Allocation.Status.RESERVED).first()
        page = display.admin_for(request, model)
        return {
            "reservation": reservation,
            "reservation_buttons": page and reservation and dialogs.buttons(page, request, reservation, come_back=True),
            "open_refund": row.refunds.filter(after_sale__status__in=AfterSale.OPEN).first(),
        }


class AllocationAdmin(RecordAdmin):
    list_filter = ("status",)
    search_fields = ("=allocation_no", "=right__right_no")


class RefundAdmin(RecordAdmin):
    list_display = ("kind", "right", "after_sale", "given_up", "unserved_days", "amount", "progress", "created_at")
    list_filter = ("kind",)
    search_fields = ("=right__right_no", "=after_sale__after_sale_no")

    @admin.display(description=_("quantity given up"))
    def given_up(self, refund: RightRefund) -> str:
        return show_quantity(refund.quantity, refund.right.promised_unit)

    @admin.display(description=_("status"))
    def progress(self, refund: RightRefund) -> str:
        return display.badge(refund.after_sale.status, refund.after_sale.get_status_display())
