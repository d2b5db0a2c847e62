"""Tells a photo from a video by its first bytes."""

from django.core.exceptions import ValidationError
from django.core.files import File
from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import Upload, damaged, read_upload

MAX_VIDEO_MEGABYTES = 30
MAX_BOXES = 10_000
# HEIC and AVIF pictures share the video container, under brands of their own.
VIDEO_BRANDS = {b"qt": "mov", b"iso": "mp4", b"mp4": "mp4", b"avc1": "mp4", b"M4V": "mp4"}


def read_evidence(file: File) -> Upload:
    """A photo is redrawn, so that only its pixels are kept. A video is kept as it came."""
    head = file.read(12)
    file.seek(0)
    brand = head[8:] if head[4:8] == b"ftyp" else b""
    extension = next((extension for start, extension in VIDEO_BRANDS.items() if brand.startswith(start)), None)
    if extension is None:
        return read_upload(file, kinds="JPEG / PNG / WebP / MP4 / MOV")
    if file.size > MAX_VIDEO_MEGABYTES * 1024 * 1024:
        message = _("A video may have at most %(limit)s MB. Film a shorter one.")
        raise ValidationError(message, "too_large", {"limit": MAX_VIDEO_MEGABYTES})
    content = file.read()
    if not {b"moov", b"mdat"} <= _boxes(content):
        raise damaged()
    return Upload(file.name or "", extension, content)


def _boxes(content: bytes) -> set[bytes]:
    """The kinds of the container's outer boxes, or none unless they fill the file exactly."""
    kinds, start = set(), 0
    for _box in range(MAX_BOXES):
        size = int.from_bytes(content[start : start + 4]) or len(content) - start
        if size == 1:
            size = int.from_bytes(content[start + 8 : start + 16])
        if not 8 <= size <= len(content) - start:
            break
        kinds.add(content[start + 4 : start + 8])
        start += size
        if start == len(content):
            return kinds
    return set()
