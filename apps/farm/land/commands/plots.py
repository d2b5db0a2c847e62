from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.core.errors import BusinessError
from apps.core.types.quantities import AreaUnit, convert, require_quantity, show_quantity
from apps.farm.rights import capacity, rules
from apps.farm.rights.units import label_with_unit
from apps.places.models import Plot


class AreaForm(CommandForm):
    prefill = True

    area = like(Plot, "area")
    rentable_area = like(Plot, "rentable_area")
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        for name in ("area", "rentable_area"):
            label_with_unit(self.fields[name], self.target.area_unit)


@command("PLOT_RESIZE", label=_("Change the area"), perm="places.change_plot", form=AreaForm, rare=True)
def resize_plot(ctx: Context, plot: Plot, *, area: Decimal, rentable_area: Decimal, reason: str) -> None:
    plot.area = require_quantity(area, plot.area_unit)
    plot.rentable_area = require_quantity(rentable_area, plot.area_unit, allow_zero=True)
    if rentable_area > area:
        raise errors.invalid(_("The rentable area cannot exceed the total area."))
    if (let := rules.peak(map(capacity.use_of, capacity.live_on(plot, ctx.now)))) > plot.capacity:
        shown = show_quantity(convert(let, AreaUnit.SQUARE_METRE, plot.area_unit), plot.area_unit)
        raise BusinessError("ASSET_IN_USE", _("Up to %(area)s of this plot are let or reserved.") % {"area": shown})
    plot.store(ctx)
