from typing import Any

from django.contrib import admin
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.core import clock
from apps.core.admin import MasterAdmin, Queue
from apps.farm.adoption.models import (
    AdoptionAllocation,
    AdoptionCategory,
    AdoptionOrder,
    AdoptionPlan,
    AdoptionRefund,
    Animal,
    Breed,
    BreedingBatch,
    Enclosure,
)
from apps.farm.rights import capacity
from apps.farm.rights.admin import AllocationAdmin, PlanAdmin, RefundAdmin, RightAdmin
from apps.farm.rights.units import with_unit
from apps.places.models import PlaceStatus
from apps.places.pictures import shown_picture

ANIMAL_STATUS = "current_allocation__animal_asset__status"
ALLOCATE = "adoption.allocate_adoptionorder"

admin.site.register(AdoptionRefund, RefundAdmin)


class WithBreed(MasterAdmin):
    def get_field_queryset(self, db: str | None, db_field: Any, request: HttpRequest) -> QuerySet:
        """Breeds belong to no farm, so the staff of any farm may choose from them."""
        if db_field.related_model is Breed:
            return Breed.objects.filter(status=PlaceStatus.ENABLED).order_by("category", "name")
        return super().get_field_queryset(db, db_field, request)


@admin.register(AdoptionCategory)
class AdoptionCategoryAdmin(MasterAdmin):
    list_display = ("name", "suggested_mode", "status")
    search_fields = ("name",)


@admin.register(Breed)
class BreedAdmin(MasterAdmin):
    list_display = ("name", "category", "cycle_days", "output_name", "expected", "status")
    list_filter = ("status",)
    search_fields = ("name", "category__name")
    other_details = False
    sections = ((_("Details"), ("category", "cycle_days", "output_name", "expected", "picture")),)

    picture = shown_picture("image", _("picture"))
    expected = with_unit(Breed, "expected_output_qty", "unit_code")


@admin.register(Enclosure)
class EnclosureAdmin(MasterAdmin):
    list_display = ("enclosure_no", "name", "farm", "zone", "capacity", "status")
    list_filter = ("status",)
    search_fields = ("enclosure_no", "name", "farm__name")
    autocomplete_fields = ("farm", "zone")
    fixed_after_creation = ("farm", "zone", "enclosure_no")
    other_details = False
    sections = ((_("Details"), ("farm", "zone", "capacity", "headcount")),)

    @admin.display(description=_("kept here now"))
    def headcount(self, enclosure: Enclosure) -> int:
        return enclosure.headcount


@admin.register(Animal)
class AnimalAdmin(WithBreed):
    list_display = ("ear_tag", "asset_no", "breed", "enclosure", "arrived_on", "health_status", "status")
    list_filter = ("status", "health_status")
    search_fields = ("=asset_no", "ear_tag", "breed__name", "enclosure__enclosure_no")
    pictured_by = "image"
    autocomplete_fields = ("enclosure",)
    fixed_after_creation = ("breed", "enclosure", "health_status")
    other_details = False
    sections = (
        (
            _("Details"),
            ("asset_no", "ear_tag", "breed", "enclosure", "born_on", "arrived_on", "health_status", "picture"),
        ),
    )

    picture = shown_picture("image", _("picture"))


@admin.register(BreedingBatch)
class BreedingBatchAdmin(WithBreed):
    list_display = ("name", "breed", "enclosure", "total_qty", "allocatable_shares", "end_at", "status")
    list_filter = ("status",)
    search_fields = ("=batch_no", "name", "breed__name", "enclosure__enclosure_no")
    autocomplete_fields = ("enclosure",)
    fixed_after_creation = ("breed", "enclosure", "total_qty", "allocatable_shares", "start_at", "end_at")
    other_details = False
    sections = (
        (
            _("Details"),
            (
                "batch_no",
                "breed",
                "enclosure",
                "total_qty",
                "allocatable_shares",
                "taken",
                "start_at",
                "end_at",
                "picture",
            ),
        ),
    )

    picture = shown_picture("image", _("picture"))

    @admin.display(description=_("shares allocated or reserved"))
    def taken(self, batch: BreedingBatch) -> int:
        return sum(capacity.live_on(batch, clock.now()).values_list("share_qty", flat=True))


@admin.register(AdoptionPlan)
class AdoptionPlanAdmin(WithBreed, PlanAdmin):
    offer_fields = ("breed", "allocation_mode", "share_qty")


@admin.register(AdoptionOrder)
class AdoptionOrderAdmin(RightAdmin):
    list_select_related = ("current_allocation__animal_asset__breed", "current_allocation__breeding_batch")
    queues = (
        Queue(_("Adoptions to allocate"), ALLOCATE, {"status": "pending_allocation"}, buyer_waits=True),
        Queue(
            _("Adoptions whose animal has died"),
            ALLOCATE,
            {ANIMAL_STATUS: "dead", "status__in": "allocated,effective"},
            alarm=True,
        ),
    )

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        return lookup == ANIMAL_STATUS or super().lookup_allowed(lookup, value, request)


@admin.register(AdoptionAllocation)
class AdoptionAllocationAdmin(AllocationAdmin):
    list_display = ("allocation_no", "asset", "right", "share_qty", "start_at", "end_at", "status")
    list_select_related = ("animal_asset__breed", "breeding_batch")

    @admin.display(description=_("allocated asset"))
    def asset(self, allocation: AdoptionAllocation) -> str:
        return str(allocation.asset)
