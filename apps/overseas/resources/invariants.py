from django.db.models import OuterRef, Subquery

from apps.core.invariants import Problems, compare, invariant, walk
from apps.overseas.resources.models import Location, Pallet, PalletOperation
from apps.overseas.resources.queries import with_occupancy


@invariant
def slots_are_occupied_by_one_pallet() -> Problems:
    for location in walk(with_occupancy(Location.objects.all())):
        count = location.pallet_count
        if not location.is_consistent:
            yield location, "its type, A0 flag, status or customer scope disagree"
        elif not location.non_exclusive and count != (location.status == Location.Status.OCCUPIED):
            yield location, f"is {location.status} and holds {count} pallets"


@invariant
def pallets_stand_where_their_last_operation_left_them() -> Problems:
    last = PalletOperation.objects.filter(pallet=OuterRef("pk")).order_by("-after_version")
    pallets = Pallet.objects.annotate(
        last_location=Subquery(last.values("after_location_id")[:1]),
        last_version=Subquery(last.values("after_version")[:1]),
    )
    for pallet in walk(pallets, "location_id version location_type location__location_type last_location last_version"):
        kind = pallet.location__location_type or ""
        yield from compare(pallet, location_id=pallet.last_location, version=pallet.last_version, location_type=kind)
