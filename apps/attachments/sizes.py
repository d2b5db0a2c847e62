"""Smaller copies of a picture, so that a phone loads no more than it shows."""

from io import BytesIO
from threading import Lock

from django.core.cache import caches
from django.core.files.storage import default_storage
from django.http import Http404, HttpRequest, HttpResponse
from django.utils.translation import gettext as _
from PIL import Image

from apps.core import errors
from apps.core.views import refusal

WIDTHS = ("160", "400", "800")
# A long picture takes up to 100 MB while it is scaled, and a page asks for many at once.
_scaling = Lock()


def _scaled(content: bytes, width: int) -> tuple[str, bytes]:
    """Its content was drawn here, on upload, so it needs none of an upload's precautions."""
    output = BytesIO()
    with Image.open(BytesIO(content)) as picture:
        picture.thumbnail((width, picture.height), Image.Resampling.LANCZOS)
        is_opaque = picture.mode != "RGBA" or picture.getchannel("A").getextrema()[0] == 255
        if is_opaque:
            picture.convert("RGB").save(output, "JPEG", quality=82)
        else:
            picture.save(output, "PNG")
    return "image/jpeg" if is_opaque else "image/png", output.getvalue()


def sized_response(request: HttpRequest, path: str, *, cache: str) -> HttpResponse:
    """The stored picture, at most as wide as the query's `w`."""
    width = request.GET["w"]
    if width not in WIDTHS:
        return refusal(request, errors.invalid(_("Write one of these: %(choices)s.") % {"choices": ", ".join(WIDTHS)}))
    copies, key = caches["pictures"], f"{width}/{path}"
    if not (copy := copies.get(key)):
        try:
            with default_storage.open(path) as file:
                original = file.read()
        except FileNotFoundError:
            raise Http404 from None
        with _scaling:
            copy = copies.get_or_set(key, lambda: _scaled(original, int(width)))
    content_type, content = copy
    return HttpResponse(content, content_type=content_type, headers={"Cache-Control": cache})
