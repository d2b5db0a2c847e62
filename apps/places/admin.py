from typing import Any

from django.contrib import admin
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline

from apps.core.admin import MasterAdmin
from apps.core.display import EMPTY
from apps.core.types.quantities import show_quantity
from apps.places.models import Farm, Plot, Warehouse, WarehouseLocation, Zone
from apps.places.pickers import DistrictInput
from apps.places.pictures import shown_picture
from apps.places.point_form import POINT, PointForm
from apps.places.regions import full_name, lineage


class FarmForm(PointForm):
    district_code = DistrictInput(Farm._meta.get_field("district_code"), label=_("Region"))

    def clean(self) -> Any:
        if (district := self.cleaned_data.get("district_code")) is not None:
            self.instance.province_code, self.instance.city_code = lineage(district)[:2] if district else ("", "")
        return super().clean()


@admin.register(Farm)
class FarmAdmin(MasterAdmin):
    list_display = ("name", "farm_no", "region", "public_address", "manager_name", "status")
    list_filter = ("status",)
    search_fields = ("name", "=farm_no")
    form = FarmForm
    other_details = False
    sections = (
        (_("What buyers see"), ("name", "region", "public_address", "longitude", "latitude", "introduction", "cover")),
        (_("Internal"), ("farm_no", "manager_name", "detail_address")),
    )
    fields = (
        "name",
        "manager_name",
        "district_code",
        "public_address",
        "detail_address",
        *POINT,
        "introduction",
    )

    cover = shown_picture("cover_image", _("cover"))

    @admin.display(description=_("Region"), ordering="district_code")
    def region(self, farm: Farm) -> str:
        return full_name(farm.district_code) or EMPTY


@admin.register(Zone)
class ZoneAdmin(MasterAdmin):
    list_display = ("name", "zone_no", "farm", "purpose", "total_area", "status")
    list_filter = ("status", "purpose")
    search_fields = ("name", "zone_no", "farm__name")
    form = PointForm
    fields = ("farm", "zone_no", "name", "purpose", ("area", "area_unit"), *POINT)
    autocomplete_fields = ("farm",)
    fixed_after_creation = ("farm", "zone_no")
    other_details = False
    sections = ((_("Details"), ("farm", "zone_no", "purpose", "total_area", "longitude", "latitude", "sketch")),)

    sketch = shown_picture("sketch_image", _("sketch map"))

    @admin.display(description=_("total area"))
    def total_area(self, zone: Zone) -> str:
        return show_quantity(zone.area, zone.area_unit) if zone.area else EMPTY


@admin.register(Plot)
class PlotAdmin(MasterAdmin):
    list_display = ("plot_no", "farm", "zone", "total_area", "rentable", "soil", "status")
    list_filter = ("status",)
    search_fields = ("plot_no", "zone__name", "farm__name")
    form = PointForm
    fields = (
        "farm",
        "zone",
        "plot_no",
        ("area", "rentable_area", "area_unit"),
        "soil",
        "purpose",
        "location_note",
        *POINT,
    )
    autocomplete_fields = ("farm", "zone")
    # Leases rely on the areas, so a command changes those.
    fixed_after_creation = ("farm", "zone", "plot_no", "area", "rentable_area", "area_unit")
    other_details = False
    sections = (
        (_("Details"), ("farm", "zone", "total_area", "rentable", "soil", "purpose", "location_note", "sketch")),
        (_("Internal"), ("longitude", "latitude")),
    )

    sketch = shown_picture("sketch_image", _("sketch map"))

    @admin.display(description=_("total area"))
    def total_area(self, plot: Plot) -> str:
        return show_quantity(plot.area, plot.area_unit)

    @admin.display(description=_("rentable area"))
    def rentable(self, plot: Plot) -> str:
        return show_quantity(plot.rentable_area, plot.area_unit)


class LocationInline(TabularInline):
    model = WarehouseLocation
    fields = ("location_no", "name", "area", "shelf", "level")
    extra = 1
    can_delete = False


@admin.register(Warehouse)
class WarehouseAdmin(MasterAdmin):
    list_display = ("name", "warehouse_no", "farm", "warehouse_type", "manager_name", "status")
    list_filter = ("status", "warehouse_type")
    search_fields = ("name", "=warehouse_no")
    form = PointForm
    fields = ("farm", "name", "warehouse_type", "manager_name", "internal_address", *POINT, "usage_note")
    autocomplete_fields = ("farm",)
    fixed_after_creation = ("farm",)
    inlines = (LocationInline,)


@admin.register(WarehouseLocation)
class WarehouseLocationAdmin(MasterAdmin):
    list_display = ("location_no", "name", "warehouse", "area", "shelf", "level", "status")
    list_filter = ("status",)
    search_fields = ("location_no", "name", "warehouse__name")
    autocomplete_fields = ("warehouse",)
    fixed_after_creation = ("warehouse", "location_no")
