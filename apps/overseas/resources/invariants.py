from django.db.models import OuterRef, Subquery

from apps.core.invariants import Problems, compare, invariant
from apps.overseas.resources.models import Location, Pallet, PalletOperation
from apps.overseas.resources.queries import with_occupancy


@invariant
def slots_are_occupied_by_one_pallet() -> Problems:
    for location in with_occupancy(Location.objects.all()).iterator():
        count = location.pallet_count  # type: ignore[attr-defined]
        if not location.is_consistent:
            yield location, "its type, A0 flag, status or customer scope disagree"
        elif not location.non_exclusive and count != (location.status == Location.Status.OCCUPIED):
            yield location, f"is {location.status} and holds {count} pallets"


@invariant
def pallets_stand_where_their_last_operation_left_them() -> Problems:
    last = PalletOperation.objects.filter(pallet=OuterRef("pk")).order_by("-after_version")
    pallets = Pallet.objects.select_related("location").annotate(
        last_location=Subquery(last.values("after_location_id")[:1]),
        last_version=Subquery(last.values("after_version")[:1]),
    )
    for pallet in pallets.iterator():
        kind = pallet.location.location_type if pallet.location else ""
        yield from compare(pallet, location_id=pallet.last_location, version=pallet.last_version, location_type=kind)
