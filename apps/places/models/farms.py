from django.core.exceptions import ValidationError
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.attachments.addresses import image_address
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import NumberField, StatusField
from apps.core.types.points import MapPoint, point_constraint
from apps.places.models.base import Place, PlaceStatus
from apps.places.regions import region_code, validate_region


class Farm(MapPoint, Place):
    farm_no = NumberField(_("farm no."), prefix="FM")
    name = models.CharField(_("name"), max_length=100)
    province_code = region_code(_("province code"), blank=True)
    city_code = region_code(_("city code"), blank=True)
    district_code = region_code(_("district code"), blank=True)
    public_address = models.CharField(_("public address"), max_length=255)
    detail_address = models.CharField(_("internal address"), max_length=255, blank=True)
    introduction = models.TextField(_("introduction"), max_length=5000, blank=True)
    cover_image = image_address(_("cover"), editable=False)
    manager_name = models.CharField(_("person in charge"), max_length=50, blank=True)
    status = StatusField(choices=PlaceStatus, default=PlaceStatus.DRAFT)

    scope = Scope("agriculture", "cloud", farm="pk")

    class Meta(Place.Meta):
        db_table = "eb_farm_farm"
        verbose_name = _("farm")
        verbose_name_plural = _("farms")
        constraints = [point_constraint()]

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.province_code or self.city_code or self.district_code:
            validate_region(self.province_code, self.city_code, self.district_code)
        if self.status == PlaceStatus.ENABLED and not self.has_point:
            raise ValidationError(_("An enabled farm needs its map point."))


class Warehouse(MapPoint, Place):
    class Kind(models.TextChoices):
        AMBIENT = "ambient", _("Ambient")
        CHILLED = "chilled", _("Chilled")
        FROZEN = "frozen", _("Deep-frozen")

    warehouse_no = NumberField(_("warehouse no."), prefix="WH")
    farm = models.ForeignKey(Farm, models.PROTECT, related_name="warehouses", verbose_name=_("farm"))
    name = models.CharField(_("name"), max_length=100)
    warehouse_type = models.CharField(_("type"), max_length=16, choices=Kind, default=Kind.AMBIENT)
    manager_name = models.CharField(_("person in charge"), max_length=50, blank=True)
    internal_address = models.CharField(_("internal address"), max_length=255, blank=True)
    usage_note = models.CharField(_("temperature and use"), max_length=255, blank=True)
    status = StatusField(choices=PlaceStatus, default=PlaceStatus.ENABLED)

    scope = Scope("agriculture", "cloud", farm="farm", warehouse="pk")

    class Meta(Place.Meta):
        db_table = "eb_farm_warehouse"
        verbose_name = _("warehouse")
        verbose_name_plural = _("warehouses")
        constraints = [point_constraint()]

    def __str__(self) -> str:
        return self.name


class WarehouseLocation(Place):
    warehouse = models.ForeignKey(Warehouse, models.PROTECT, related_name="locations", verbose_name=_("warehouse"))
    location_no = models.CharField(_("location no."), max_length=32)
    name = models.CharField(_("name"), max_length=100, blank=True)
    area = models.CharField(_("area"), max_length=32, blank=True)
    shelf = models.CharField(_("shelf"), max_length=32, blank=True)
    level = models.CharField(_("level"), max_length=32, blank=True)
    allowed_categories = models.CharField(_("allowed goods"), max_length=255, blank=True)
    capacity_note = models.CharField(_("capacity"), max_length=255, blank=True)
    status = StatusField(choices=PlaceStatus, default=PlaceStatus.ENABLED)

    scope = Warehouse.scope.through("warehouse")
    unused_fields = ("allowed_categories",)

    class Meta(Place.Meta):
        db_table = "eb_farm_warehouse_location"
        verbose_name = _("warehouse location")
        verbose_name_plural = _("warehouse locations")
        constraints = [models.UniqueConstraint(fields=["warehouse", "location_no"], name="uk_warehouse_location")]

    def __str__(self) -> str:
        return f"{self.location_no} {self.name}".strip()
