from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import platform_staff
from apps.notifications.registry import Audience
from apps.overseas.resources.models import OverseasWarehouse


@notice(
    "overseas.overflow_warning",
    Audience.STAFF,
    _("A0 needs attention"),
    _("{warehouse}: {warning}. It holds {pallets} pallets, the oldest for {hours} hours."),
)
def overflow_warning(ctx: Context, warehouse: OverseasWarehouse, payload: dict[str, Any]) -> Letters:
    values = {
        "warehouse": warehouse,
        "warning": OverseasWarehouse.Warning(payload["level"]).label,
        "pallets": payload["pallet_count"],
        "hours": payload["oldest_hours"],
    }
    for user_id in platform_staff("resources.manage_location", warehouse):
        yield Letter(user_id, warehouse, values, ctx.trace_id)
