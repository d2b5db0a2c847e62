from fractions import Fraction

from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.core.admin import MasterAdmin, Queue
from apps.core.display import EMPTY
from apps.core.types.quantities import AreaUnit, convert, show_quantity
from apps.farm.land.models import Crop, LandOrder, LandPlan, LandRefund, PlotOccupancy
from apps.farm.rights.admin import AllocationAdmin, PlanAdmin, RefundAdmin, RightAdmin
from apps.farm.rights.models import Right
from apps.farm.rights.units import with_unit
from apps.places.pictures import shown_picture

admin.site.register(LandRefund, RefundAdmin)


@admin.register(Crop)
class CropAdmin(MasterAdmin):
    list_display = ("name", "variety", "cycle_days", "unit_code", "status")
    list_filter = ("status",)
    search_fields = ("name", "variety")
    other_details = False
    sections = ((_("Details"), ("variety", "cycle_days", "unit_code", "picture")),)

    picture = shown_picture("image", _("picture"))


@admin.register(LandPlan)
class LandPlanAdmin(PlanAdmin):
    offer_fields = ("allocation_type", "area", "area_unit")
    sections = (*PlanAdmin.sections[:1], (_("Crops"), ("offered",)), *PlanAdmin.sections[1:])

    @admin.display(description=_("crops on offer"))
    def offered(self, plan: LandPlan) -> str:
        return "\n".join(map(str, plan.offered_crops())) or EMPTY


@admin.register(LandOrder)
class LandOrderAdmin(RightAdmin):
    list_select_related = ("current_allocation__plot",)
    queues = (
        Queue(
            _("Land orders to allocate"), "land.allocate_landorder", {"status": "pending_allocation"}, buyer_waits=True
        ),
    )

    def describe_size(self, right: Right, size: Fraction) -> str:
        """In the unit of what was promised, whichever each plot is kept in."""
        unit = right.rule_snapshot["area_unit"]
        return show_quantity(convert(size, AreaUnit.SQUARE_METRE, unit), unit)


@admin.register(PlotOccupancy)
class PlotOccupancyAdmin(AllocationAdmin):
    list_display = ("allocation_no", "plot", "right", "area_let", "start_at", "end_at", "status")
    unit_column = "area_unit"

    area_let = with_unit(PlotOccupancy, "occupied_area", "area_unit")
