"""Reads an uploaded file. Its content decides what it is; its name and declared type are never trusted."""

import hashlib
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files import File
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget

from apps.attachments.redrawing import MAX_MEGAPIXELS, SAFE_MEGAPIXELS, redraw
from apps.core.confined import TooHeavyError, confined

MAX_MEGABYTES = 10
DECODER_MEGABYTES = 140
CONTENT_TYPES = {
    "jpg": "image/jpeg",
    "png": "image/png",
    "pdf": "application/pdf",
    "mp4": "video/mp4",
    "mov": "video/quicktime",
}


class Upload:
    """Checked content, ready to keep."""

    def __init__(self, name: str, extension: str, content: bytes, *, has_metadata: bool = False) -> None:
        stem = "".join(filter(str.isprintable, name.rsplit(".", 1)[0]))[:100] or "file"
        self.name = f"{stem}.{extension}"
        self.extension = extension
        self.content = content
        self.has_metadata = has_metadata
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
        [(outcome, redrawn)] = confined(redraw, content, DECODER_MEGABYTES)
    except TooHeavyError:
        message = _(
            "This picture needs too much memory. Save it as an ordinary JPEG, or with at most %(limit)s megapixels."
        )
        raise ValidationError(message, "too_large", {"limit": SAFE_MEGAPIXELS}) from None
    if outcome == "unknown":
        message = _("This is not a %(kinds)s file. Export other formats, such as an iPhone's HEIC, as JPEG first.")
        raise ValidationError(message, "wrong_type", {"kinds": kinds + (" / PDF" if allow_pdf else "")})
    if outcome == "too_large":
        message = _("A picture may have at most %(limit)s megapixels.")
        raise ValidationError(message, "too_large", {"limit": MAX_MEGAPIXELS})
    if outcome == "damaged":
        raise damaged()
    return Upload(name, outcome, redrawn)


def damaged() -> ValidationError:
    return ValidationError(_("This file is damaged or incomplete."), "damaged")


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
