"""Each lane carries out one operation at a time, so an operation waits only for others of its own length."""

from django.db.models import Q

from apps.core.background.models import MAIN_LANE
from apps.core.operations.models import Operation

Lane = Operation.Lane
Type = Operation.Type
LANES = {MAIN_LANE if lane == Lane.SHORT else lane.value: Q(lane=lane) for lane in Lane}
# For each type, the most rows that take only a few seconds, and the lane for more. Other types read whole tables.
SHORT_UP_TO: dict[str, tuple[int, Lane]] = {
    Type.BULK_COMMAND: (50, Lane.BULK),
    Type.RECALCULATE: (200, Lane.BULK),
    Type.IMPORT_PREVIEW: (200, Lane.FILES),
    Type.IMPORT: (200, Lane.FILES),
    Type.EXPORT: (2000, Lane.FILES),
}


def lane_of(operation_type: str, rows: int) -> Lane:
    if operation_type not in SHORT_UP_TO:
        return Lane.CHECKS
    most, long_lane = SHORT_UP_TO[operation_type]
    return Lane.SHORT if rows <= most else long_lane
