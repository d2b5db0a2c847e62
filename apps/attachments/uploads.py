"""Reads an uploaded file. Its content decides what it is; its name and declared type are never trusted."""

import hashlib
from io import BytesIO
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files import File
from django.utils.translation import gettext_lazy as _
from PIL import Image, ImageOps, UnidentifiedImageError
from unfold.widgets import UnfoldAdminFileFieldWidget

MAX_MEGABYTES = 10
MAX_MEGAPIXELS = 64
LONGEST_SIDE = 2400
PICTURE_FORMATS = ("JPEG", "PNG", "WEBP")
CONTENT_TYPES = {
    "jpg": "image/jpeg",
    "png": "image/png",
    "pdf": "application/pdf",
    "mp4": "video/mp4",
    "mov": "video/quicktime",
}


class Upload:
    """Checked content, ready to keep."""

    def __init__(self, name: str, extension: str, content: bytes) -> None:
        stem = "".join(filter(str.isprintable, name.rsplit(".", 1)[0]))[:100] or "file"
        self.name = f"{stem}.{extension}"
        self.extension = extension
        self.content = content
        self.sha256 = hashlib.sha256(content).hexdigest()

    def __str__(self) -> str:
        """What a request's idempotency hash sees."""
        return self.sha256


def read_upload(file: File, *, allow_pdf: bool = False, kinds: str = "JPEG / PNG / WebP") -> Upload:
    """`kinds` is what a refusal names as acceptable."""
    if file.size > MAX_MEGABYTES * 1024 * 1024:
        raise ValidationError(_("A file may have at most %(limit)s MB."), "too_large", {"limit": MAX_MEGABYTES})
    content, name = file.read(), file.name or ""
    if allow_pdf and content.startswith(b"%PDF-"):
        if b"%%EOF" not in content[-4096:]:
            raise damaged()
        return Upload(name, "pdf", content)
    try:
        return Upload(name, *_redraw(content))
    except UnidentifiedImageError:
        message = _("This is not a %(kinds)s file. Export other formats, such as an iPhone's HEIC, as JPEG first.")
        kinds += " / PDF" if allow_pdf else ""
        raise ValidationError(message, "wrong_type", {"kinds": kinds}) from None
    except Image.DecompressionBombError:
        raise _too_many_pixels() from None
    except (OSError, SyntaxError, ValueError):
        raise damaged() from None


def _redraw(content: bytes) -> tuple[str, bytes]:
    """Only the pixels survive, upright: no location, no camera data and nothing appended."""
    with Image.open(BytesIO(content), formats=PICTURE_FORMATS) as source:
        if source.width * source.height > MAX_MEGAPIXELS * 10**6:
            raise _too_many_pixels()
        source.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
        picture = ImageOps.exif_transpose(source)
        lossless = source.format == "PNG" or picture.has_transparency_data
    if picture.mode == "I;16":
        picture = picture.point(lambda shade: shade / 256)  # Converting alone would clip a 16-bit scan to white.
    picture = picture.convert("RGBA" if picture.has_transparency_data else "RGB")
    picture.thumbnail((LONGEST_SIDE, LONGEST_SIDE))
    picture.info.clear()
    output = BytesIO()
    picture.save(output, "PNG" if lossless else "JPEG", quality=88)
    return "png" if lossless else "jpg", output.getvalue()


def damaged() -> ValidationError:
    return ValidationError(_("This file is damaged or incomplete."), "damaged")


def _too_many_pixels() -> ValidationError:
    return ValidationError(
        _("A picture may have at most %(limit)s megapixels."), "too_large", {"limit": MAX_MEGAPIXELS}
    )


class UploadInput(forms.FileField):
    """Cleans to an `Upload`."""

    def __init__(self, *, allow_pdf: bool = False, **options: Any) -> None:
        self.allow_pdf = allow_pdf
        accept = "image/jpeg,image/png,image/webp" + (",application/pdf" if allow_pdf else "")
        hint = _("JPEG, PNG, WebP or PDF, up to 10 MB.") if allow_pdf else _("JPEG, PNG or WebP, up to 10 MB.")
        # The theme's script writes the file's name into the nearest text box, so that must be its widget's own.
        super().__init__(widget=UnfoldAdminFileFieldWidget({"accept": accept}), help_text=hint, **options)

    def clean(self, data: Any, initial: Any = None) -> Upload | None:
        file = super().clean(data, initial)
        return read_upload(file, allow_pdf=self.allow_pdf) if file else None
