"""The sheet that goes to the courier."""

from collections.abc import Iterable
from decimal import ROUND_UP, Decimal
from typing import NamedTuple

from django.http import FileResponse

from apps.core.spreadsheets import download
from apps.core.types.quantities import THOUSANDTH
from apps.fulfillment.desk.layout import Source, own_columns, standard_columns
from apps.fulfillment.desk.waiting import Parcel, parcels_of
from apps.fulfillment.models import CourierSheet, Fulfillment
from apps.places.address_text import without_region
from apps.places.regions import full_name, region_name

LEVELS = ("province", "city", "district")


class Sender(NamedTuple):
    name: str
    phone: str
    address: str


def sender_of(sheet: CourierSheet, row: Fulfillment) -> Sender:
    party = sheet.merchant
    phone = sheet.sender_phone or party.contact_phone
    if row.merchant_id or not row.warehouse:
        return Sender(sheet.sender_name or party.name, phone, sheet.sender_address or party.address)
    # Buyers read the label, so it has the farm's public address. A warehouse has no phone of its own.
    farm = row.warehouse.farm
    region = full_name(farm.district_code).replace(" ", "")
    return Sender(row.warehouse.name, phone, region + without_region(farm.district_code, farm.public_address))


def _cells(sheet: CourierSheet, parcel: Parcel, has_quantity: bool) -> dict[str, object]:
    row, address, lines = parcel.fulfillment, parcel.fulfillment.address_snapshot, parcel.lines
    sender, weight = sender_of(sheet, row), parcel.weight_kg
    units = {item.unit for item, _quantity in parcel.goods}
    return {
        Source.REFERENCE: parcel.reference,
        Source.RECEIVER: row.receiver_name,
        Source.PHONE: row.receiver_phone,
        **{level: region_name(address[f"{level}_code"]) for level in LEVELS},
        Source.STREET: address["detail"],
        Source.CONTENTS: "; ".join(lines) if len(lines) > 1 or not has_quantity else parcel.goods[0].item.goods_name,
        Source.QUANTITY: parcel.quantity,
        Source.UNIT: units.pop() if len(units) == 1 else "",
        Source.ADDRESS_VERSION: row.address_version,
        Source.ORDER_NO: row.order.order_no,
        Source.ADDRESS: row.receiver_address,
        Source.WEIGHT: weight and Decimal(weight).quantize(THOUSANDTH, ROUND_UP),
        Source.NOTE: row.order.note,
        Source.SENDER: sender.name,
        Source.SENDER_PHONE: sender.phone,
        Source.SENDER_ADDRESS: sender.address,
    }


def courier_sheet(sheet: CourierSheet, fulfillments: Iterable[Fulfillment], filename: str) -> FileResponse:
    columns = own_columns(sheet) or standard_columns()
    has_quantity = any(column.source == Source.QUANTITY for column in columns)
    parcels = (_cells(sheet, parcel, has_quantity) for parcel in parcels_of(fulfillments))
    lines = ([cells.get(column.source, column.text) for column in columns] for cells in parcels)
    return download(filename, [column.title for column in columns], lines)
