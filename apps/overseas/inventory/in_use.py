from django.db.models import Q

from apps.overseas.inventory.models import (
    Move,
    Position,
)
from apps.overseas.inventory.models.stock import HOLDS_GOODS
from apps.overseas.resources.in_use import SlotUse
from apps.overseas.resources.models import Location


class StockAndMoves(SlotUse):
    def pallet_using(self, location: Location) -> str | None:
        """The code of a pallet whose stock or unfinished move refers to a slot."""
        moves = Move.objects.filter(Q(source_location_id=location.pk) | Q(target_location_id=location.pk))
        for rows in (
            Position.objects.filter(HOLDS_GOODS, warehouse_location_id=location.pk),
            moves.filter(open_pallet_id__gt=0),
        ):
            if code := rows.values_list("pallet__pallet_code", flat=True).first():
                return str(code)
        return None
