from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import Upload
from apps.core.commands import Context, Options, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.places.in_use import PLACE_USES
from apps.places.models import Farm, Place, PlaceStatus, Plot, Warehouse, WarehouseLocation, Zone
from apps.places.pictures import PictureForm, set_picture

ENABLE: Options = {"states": Farm.enable.sources, "usual": True}
DISABLE: Options = {"states": Farm.disable.sources, "form": ReasonForm, "danger": True}


def refuse_if_used(place: models.Model, user: models.Model | None) -> None:
    if user:
        message = _("%(place)s is still used by %(kind)s %(record)s.")
        raise BusinessError("PLACE_IN_USE", message % {"place": place, "kind": user._meta.verbose_name, "record": user})


def disable_place(ctx: Context, place: Place) -> None:
    for use in PLACE_USES.values():
        refuse_if_used(place, use.record_using(place))
    place.disable(ctx)


@command("FARM_ENABLE", label=_("Enable"), perm="places.change_farm", **ENABLE)
def enable_farm(ctx: Context, farm: Farm) -> None:
    if not farm.has_point:
        raise BusinessError("POINT_REQUIRED", _("An enabled farm needs its map point."))
    farm.enable(ctx)


@command("FARM_DISABLE", label=_("Disable"), perm="places.change_farm", **DISABLE)
def disable_farm(ctx: Context, farm: Farm, *, reason: str) -> None:
    refuse_if_used(farm, farm.warehouses.filter(status=PlaceStatus.ENABLED).first())
    refuse_if_used(farm, farm.zones.filter(status=PlaceStatus.ENABLED).first())
    disable_place(ctx, farm)


@command("FARM_PICTURE", label=_("Upload the cover"), perm="places.change_farm", form=PictureForm)
def set_farm_cover(ctx: Context, farm: Farm, *, picture: Upload) -> None:
    set_picture(ctx, farm, "cover_image", picture)


@command("ZONE_ENABLE", label=_("Enable"), perm="places.change_zone", **ENABLE)
def enable_zone(ctx: Context, zone: Zone) -> None:
    zone.enable(ctx)


@command("ZONE_DISABLE", label=_("Disable"), perm="places.change_zone", **DISABLE)
def disable_zone(ctx: Context, zone: Zone, *, reason: str) -> None:
    refuse_if_used(zone, zone.plots.filter(status=PlaceStatus.ENABLED).first())
    disable_place(ctx, zone)


@command("ZONE_PICTURE", label=_("Upload the sketch map"), perm="places.change_zone", form=PictureForm)
def set_zone_sketch(ctx: Context, zone: Zone, *, picture: Upload) -> None:
    set_picture(ctx, zone, "sketch_image", picture)


@command("PLOT_ENABLE", label=_("Enable"), perm="places.change_plot", **ENABLE)
def enable_plot(ctx: Context, plot: Plot) -> None:
    plot.zone.require_enabled()
    plot.enable(ctx)


@command("PLOT_DISABLE", label=_("Disable"), perm="places.change_plot", **DISABLE)
def disable_plot(ctx: Context, plot: Plot, *, reason: str) -> None:
    disable_place(ctx, plot)


@command("PLOT_PICTURE", label=_("Upload the sketch map"), perm="places.change_plot", form=PictureForm)
def set_plot_sketch(ctx: Context, plot: Plot, *, picture: Upload) -> None:
    set_picture(ctx, plot, "sketch_image", picture)


@command("WAREHOUSE_ENABLE", label=_("Enable"), perm="places.change_warehouse", **ENABLE)
def enable_warehouse(ctx: Context, warehouse: Warehouse) -> None:
    warehouse.enable(ctx)


@command("WAREHOUSE_DISABLE", label=_("Disable"), perm="places.change_warehouse", **DISABLE)
def disable_warehouse(ctx: Context, warehouse: Warehouse, *, reason: str) -> None:
    disable_place(ctx, warehouse)


@command("LOCATION_ENABLE", label=_("Enable"), perm="places.change_warehouselocation", **ENABLE)
def enable_location(ctx: Context, location: WarehouseLocation) -> None:
    location.enable(ctx)


@command("LOCATION_DISABLE", label=_("Disable"), perm="places.change_warehouselocation", **DISABLE)
def disable_location(ctx: Context, location: WarehouseLocation, *, reason: str) -> None:
    disable_place(ctx, location)
