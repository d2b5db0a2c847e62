"""The sheet that goes to the courier, and the tracking numbers that come back in it."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings
from django.http import FileResponse
from django.utils import translation
from django.utils.translation import gettext as _

from apps.core.spreadsheets import CodeField, Column, download
from apps.core.types.quantities import THOUSANDTH
from apps.core.types.text import compact
from apps.fulfillment.models import Carrier, Fulfillment, Package
from apps.places.regions import region_name

NICKNAMES = {
    Carrier.SF: ("顺丰", "顺丰快递"),
    Carrier.JD: ("京东", "京东快递"),
    Carrier.EMS: ("邮政EMS",),
    Carrier.POST: ("邮政", "邮政快递", "邮政快递包裹"),
    Carrier.ZTO: ("中通",),
    Carrier.YTO: ("圆通", "圆通快递"),
    Carrier.STO: ("申通",),
    Carrier.YUNDA: ("韵达", "韵达速递", "YD"),
    Carrier.JT: ("极兔", "极兔快递", "J&T"),
    Carrier.DEPPON: ("德邦", "德邦物流"),
    Carrier.OTHER: ("其他",),
}


def _fold(text: object) -> str:
    return compact(str(text)).upper()


class ReferenceCell(CodeField):
    def to_python(self, value: Any) -> str:
        return _fold(value or "")


class TrackingCell(CodeField):
    """The column must be there, but a parcel that has no number yet leaves it empty."""

    def validate(self, value: Any) -> None:
        pass


class CarrierCell(forms.CharField):
    def __init__(self) -> None:
        super().__init__(required=False)
        self.codes = {_fold(name): str(code) for code, names in NICKNAMES.items() for name in (code, *names)}
        for language, _name in settings.LANGUAGES:
            with translation.override(language):
                self.codes |= {_fold(carrier.label): carrier.value for carrier in Carrier}

    def to_python(self, value: Any) -> str:
        if value and _fold(value) not in self.codes:
            raise forms.ValidationError(_("This carrier is not known. Write “Other” for one that is not listed."))
        return self.codes[_fold(value)] if value else ""


def tracking_columns() -> dict[str, Column]:
    references = ("Fulfillment no.", "履约编号", "履约单号", "客户订单号", "客户单号", "订单号")
    quantity = forms.DecimalField(required=False, min_value=THOUSANDTH, max_digits=14, decimal_places=3)
    return {
        "reference": Column(ReferenceCell(max_length=32), "发货编号", "Reference", *references),
        "tracking_no": Column(TrackingCell(), "运单号", "Tracking no.", "Tracking number", "快递单号", "物流单号"),
        "carrier_code": Column(CarrierCell(), "承运商", "Carrier", "承运方", "快递公司", "物流公司"),
        "quantity": Column(quantity, "数量", "Quantity"),
        "address_version": Column(forms.IntegerField(required=False), "地址版本", "Address version"),
    }


@dataclass(frozen=True)
class Parcel:
    """A package that is packed, or the rest of a fulfillment that is yet to be."""

    fulfillment: Fulfillment
    reference: str
    quantity: Decimal
    package: Package | None = None


def parcels_of(fulfillments: Iterable[Fulfillment]) -> Iterator[Parcel]:
    for row in fulfillments:
        for package in row.packages.all():
            if package.status == Package.Status.PACKED:
                yield Parcel(row, package.package_no, package.quantity, package)
        if row.unpacked_qty:
            yield Parcel(row, row.fulfillment_no, row.unpacked_qty)


def courier_sheet(fulfillments: Iterable[Fulfillment], filename: str) -> FileResponse:
    header = (
        _("Reference"),
        _("Receiver"),
        _("Phone"),
        _("Province"),
        _("City"),
        _("District"),
        _("Street and number"),
        _("Contents"),
        _("Quantity"),
        _("Unit"),
        _("Address version"),
        _("Carrier"),
        _("Tracking no."),
    )

    def line(parcel: Parcel) -> list[object]:
        row, address = parcel.fulfillment, parcel.fulfillment.address_snapshot
        regions = [region_name(address[f"{level}_code"]) for level in ("province", "city", "district")]
        receiver = [row.receiver_name, row.receiver_phone, *regions, address["detail"]]
        return [
            parcel.reference,
            *receiver,
            row.goods_name,
            parcel.quantity,
            row.unit_name,
            row.address_version,
            "",
            "",
        ]

    return download(filename, header, map(line, parcels_of(fulfillments)))
