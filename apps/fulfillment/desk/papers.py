"""Pick lists and packing slips. They show no prices: a parcel may be a gift."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import segno
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from apps.core import clock
from apps.core.types.quantities import NOTHING
from apps.fulfillment.desk.sheets import Parcel, parcels_of
from apps.fulfillment.models import Fulfillment
from apps.fulfillment.progress import contents


def pick_list(request: HttpRequest, fulfillments: Sequence[Fulfillment]) -> HttpResponse:
    """What is not packed yet, summed by where it is kept."""
    wanted = defaultdict(list)
    for row in fulfillments:
        for item in row.items.all():
            if item.unpacked_qty:
                place = (str(row.warehouse or ""), str(item.location or ""))
                wanted[(*place, item.goods_name, item.lot_no, row.unit_name)].append((row, item.unpacked_qty))
    lines = [
        (*key[:-1], shares[0][0].measure(sum((quantity for _row, quantity in shares), NOTHING)), len(shares))
        for key, shares in sorted(wanted.items())
    ]
    shares = [(row, row.measure(row.unpacked_qty)) for row in fulfillments if row.unpacked_qty]
    page = {"title": _("Pick list"), "lines": lines, "shares": shares, "now": clock.now()}
    return render(request, "fulfillment/pick_list.html", page)


def _slip(parcel: Parcel) -> dict[str, Any]:
    row = parcel.fulfillment
    quantities = contents(parcel.package) if parcel.package else [(item, item.unpacked_qty) for item in row.items.all()]
    return {
        "parcel": parcel,
        "qr": segno.make_qr(parcel.reference, mask=0).svg_data_uri(scale=4),
        "lines": [(item.goods_name, item.lot_no, row.measure(quantity)) for item, quantity in quantities if quantity],
    }


def packing_slips(request: HttpRequest, fulfillments: Sequence[Fulfillment]) -> HttpResponse:
    page = {"title": _("Packing slip"), "slips": list(map(_slip, parcels_of(fulfillments)))}
    return render(request, "fulfillment/packing_slips.html", page)
