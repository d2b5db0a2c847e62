"""Printable labels: a QR code for cameras and, where the code allows it, Code 128 for laser scanners."""

from collections.abc import Iterable

import zxingcpp
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.qr import qr_code
from apps.core.views import refusal

MAX_LABELS = 1000


def _bars(code: str) -> dict[str, object] | None:
    if not code.isascii():
        return None
    image = zxingcpp.write_barcode_to_image(zxingcpp.create_barcode(code, zxingcpp.BarcodeFormat.Code128))
    width = image.shape[1]
    line = memoryview(image).tobytes()[:width]  # type: ignore[arg-type]
    return {"width": width, "path": "".join(f"M{x} 0h1v1h-1z" for x, shade in enumerate(line) if not shade)}


def label_page(request: HttpRequest, labels: Iterable[tuple[str, str]]) -> HttpResponse:
    """Each label is a code and a caption. Pass at most one more than `MAX_LABELS`."""
    labels = list(labels)
    if len(labels) > MAX_LABELS:
        message = _("At most %(limit)s labels print at once. Narrow the list first.") % {"limit": MAX_LABELS}
        return refusal(request, errors.invalid(message))
    drawn = [
        {
            "code": code,
            "caption": caption,
            "qr": qr_code(code),
            "bars": _bars(code),
        }
        for code, caption in labels
    ]
    return render(request, "overseas/labels.html", {"labels": drawn, "title": _("Print labels")})
