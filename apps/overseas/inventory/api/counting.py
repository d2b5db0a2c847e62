"""What an operator who counts a slot, a pallet or a zone is shown."""

from datetime import datetime, timedelta
from typing import Any

from django.db.models import Exists, OuterRef, Q
from django.utils.translation import gettext as _
from rest_framework.serializers import BooleanField, CharField, DateTimeField, IntegerField

from apps.core.api.camel import CamelSerializer
from apps.core.api.serializers import Units
from apps.core.errors import BusinessError
from apps.overseas.inventory.api.serializers import WithStatus
from apps.overseas.inventory.models import Count, Position, StockPallet
from apps.overseas.resources.models import OverseasWarehouse

LINES_SHOWN = 100
# Not the calendar day, which would end in the middle of a night shift.
COUNTED_FOR = timedelta(hours=24)
STANDING = Q(available_qty__gt=0) | Q(hold_qty__gt=0) | Q(allocated_qty__gt=0)


class ZoneSerializer(CamelSerializer):
    zone_code = CharField()


class CountLineSerializer(CamelSerializer):
    id = IntegerField(help_text="The stock position's.")
    version = IntegerField()
    location_code = CharField(source="warehouse_location_code")
    pallet_code = CharField(source="pallet.pallet_code")
    customer_code = CharField(source="customer.code")
    sku_code = CharField(source="sku.code")
    sku_name = CharField(source="sku.name")
    received_at = DateTimeField()
    standing_qty = Units()
    merely_held_qty = Units()
    damaged_qty = Units()
    missing_qty = Units()
    awaits_approval = BooleanField()
    counted = BooleanField(help_text="In the last 24 hours, or a count of it still awaits approval.")


class CountSheetSerializer(CamelSerializer):
    is_zone = BooleanField()
    line_count = IntegerField()
    counted_count = IntegerField()
    lines = CountLineSerializer(many=True, help_text=f"At most {LINES_SHOWN}: those still to count first, by slot.")


class CountSerializer(WithStatus):
    count_no = CharField()
    book_qty = Units()
    counted_qty = Units()


def count_sheet(warehouse: OverseasWarehouse, code: str, now: datetime) -> dict[str, Any]:
    slots = warehouse.locations.filter(location_code=code)
    pallets = StockPallet.objects.filter(warehouse_id=warehouse.pk, pallet_code=code)
    is_slot = slots.exists()
    is_zone = not (is_slot or pallets.exists())
    if is_zone and not (slots := warehouse.locations.filter(zone_code=code)).exists():
        message = _("This warehouse has no slot, pallet or zone %(code)s.") % {"code": code}
        raise BusinessError("NOT_FOUND", message, status=404)
    here = Q(warehouse_location_id__in=slots.values("pk")) if is_slot or is_zone else Q(pallet__in=pallets)
    recent = Q(status=Count.Status.PENDING) | Q(status=Count.Status.COMPLETED, created_at__gte=now - COUNTED_FOR)
    counted = Exists(Count.objects.filter(recent, position=OuterRef("pk")))
    waits = Exists(Count.objects.filter(status=Count.Status.PENDING, position=OuterRef("pk")))
    lines = Position.objects.filter(STANDING, here).annotate(counted=counted, awaits_approval=waits)
    in_order = lines.select_related("pallet", "customer", "sku").order_by("counted", "warehouse_location_code", "pk")
    return {
        "is_zone": is_zone,
        "line_count": lines.count(),
        "counted_count": lines.filter(counted).count(),
        "lines": in_order[:LINES_SHOWN],
    }
