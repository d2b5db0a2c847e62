"""Drawings in place of photographs and scans."""

from io import BytesIO

import segno
from django.core.files.base import ContentFile
from PIL import Image, ImageDraw

from apps.attachments.uploads import Upload, read_upload
from apps.demo.drawing import goods, landscapes

USUAL_PIECES = 6


def _upload(picture: Image.Image, name: str, kind: str) -> Upload:
    content = BytesIO()
    picture.save(content, kind, quality=90)
    return read_upload(ContentFile(content.getvalue(), f"{name}.{kind}"), allow_pdf=True)


def produce(name: str, pieces: int = USUAL_PIECES) -> Upload:
    """A square still life of the goods that the name means. Each number of `pieces` gives another view."""
    return _upload(goods.still_life(name, USUAL_PIECES - pieces), name, "JPEG")


def banner(name: str) -> Upload:
    """1200 x 520, with the left half dark and calm for white text."""
    return _upload(goods.banner(name), name, "JPEG")


def orchard(name: str) -> Upload:
    """750 x 900, for a long description: the goods on the branch, or close up."""
    return _upload(goods.close_up(name), name, "JPEG")


def logo() -> Upload:
    return _upload(landscapes.emblem(), "logo", "PNG")


def qr_code(text: str) -> Upload:
    content = BytesIO()
    segno.make_qr(text).save(content, kind="png", scale=8)
    return read_upload(ContentFile(content.getvalue(), "code.png"))


def paper(name: str, kind: str = "PNG") -> Upload:
    picture = Image.new("RGB", (300, 420), "white")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((10, 10, 289, 409), outline="#2a703d", width=3)
    draw.text((150, 70), "SAMPLE", "#2a703d", anchor="mm", font_size=36)
    for top in range(130, 310, 30):
        draw.rectangle((45, top, 255, top + 8), "#d5dbd7")
    return _upload(picture, name, kind)
