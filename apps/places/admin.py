from typing import Any

from django import forms
from django.contrib import admin
from django.urls import URLPattern, path
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline

from apps.core.admin import MasterAdmin
from apps.core.display import EMPTY
from apps.places.models import Farm, Warehouse, WarehouseLocation
from apps.places.pickers import DistrictInput, region_choices
from apps.places.regions import full_name, lineage

POINT = ("longitude", "latitude")


class FarmForm(forms.ModelForm):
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
    sections = ((_("Details"), ("farm_no", "name", "region", "public_address", "manager_name")),)
    fields = (
        "name",
        "manager_name",
        "district_code",
        "public_address",
        "detail_address",
        POINT,
        "introduction",
        "cover_image",
    )

    @admin.display(description=_("Region"), ordering="district_code")
    def region(self, farm: Farm) -> str:
        return full_name(farm.district_code) or EMPTY

    def get_urls(self) -> list[URLPattern]:
        choices = path("regions/", self.admin_site.admin_view(region_choices), name="region_choices")
        return [choices, *super().get_urls()]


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
    fields = ("farm", "name", "warehouse_type", "manager_name", "internal_address", POINT, "usage_note")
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
