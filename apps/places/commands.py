from collections.abc import Callable

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.places.models import Farm, Place, PlaceStatus, Warehouse, WarehouseLocation

# Name -> a function that returns a record still using the place, if any. Later apps fill this in `ready()`.
IN_USE_CHECKS: dict[str, Callable[[Place], models.Model | None]] = {}

ENABLE = {"states": Farm.enable.sources}
DISABLE = {"states": Farm.disable.sources, "form": ReasonForm, "danger": True}


def _refuse_if_used(place: Place, user: models.Model | None) -> None:
    if user:
        message = _("%(place)s is still used by %(kind)s %(record)s.")
        raise BusinessError("PLACE_IN_USE", message % {"place": place, "kind": user._meta.verbose_name, "record": user})


def _disable(ctx: Context, place: Place) -> None:
    for check in IN_USE_CHECKS.values():
        _refuse_if_used(place, check(place))
    place.disable(ctx)


@command("FARM_ENABLE", label=_("Enable"), perm="places.change_farm", **ENABLE)
def enable_farm(ctx: Context, farm: Farm) -> None:
    if not farm.has_point:
        raise BusinessError("POINT_REQUIRED", _("An enabled farm needs its map point."))
    farm.enable(ctx)


@command("FARM_DISABLE", label=_("Disable"), perm="places.change_farm", **DISABLE)
def disable_farm(ctx: Context, farm: Farm, *, reason: str) -> None:
    _refuse_if_used(farm, farm.warehouses.filter(status=PlaceStatus.ENABLED).first())
    _disable(ctx, farm)


@command("WAREHOUSE_ENABLE", label=_("Enable"), perm="places.change_warehouse", **ENABLE)
def enable_warehouse(ctx: Context, warehouse: Warehouse) -> None:
    warehouse.enable(ctx)


@command("WAREHOUSE_DISABLE", label=_("Disable"), perm="places.change_warehouse", **DISABLE)
def disable_warehouse(ctx: Context, warehouse: Warehouse, *, reason: str) -> None:
    _disable(ctx, warehouse)


@command("LOCATION_ENABLE", label=_("Enable"), perm="places.change_warehouselocation", **ENABLE)
def enable_location(ctx: Context, location: WarehouseLocation) -> None:
    location.enable(ctx)


@command("LOCATION_DISABLE", label=_("Disable"), perm="places.change_warehouselocation", **DISABLE)
def disable_location(ctx: Context, location: WarehouseLocation, *, reason: str) -> None:
    _disable(ctx, location)
