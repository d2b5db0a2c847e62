from django.contrib import admin
from unfold.admin import TabularInline

from apps.core.admin import MasterAdmin
from apps.places.models import Farm, Warehouse, WarehouseLocation

POINT = ("longitude", "latitude")


@admin.register(Farm)
class FarmAdmin(MasterAdmin):
    list_display = ("name", "farm_no", "public_address", "manager_name", "status")
    list_filter = ("status",)
    search_fields = ("name", "=farm_no")
    fields = (
        "name",
        "manager_name",
        "public_address",
        "detail_address",
        ("province_code", "city_code", "district_code"),
        POINT,
        "introduction",
        "cover_image",
    )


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
