"""Drawn landscapes and sketch maps, in place of photographs."""

from io import BytesIO

from django.core.files.base import ContentFile
from PIL import Image, ImageDraw

from apps.attachments.uploads import Upload, read_upload
from apps.demo.drawing import landscapes

WIDTH, HEIGHT = 640, 400


def _upload(picture: Image.Image, name: str) -> Upload:
    content = BytesIO()
    picture.save(content, "JPEG", quality=90)
    return read_upload(ContentFile(content.getvalue(), f"{name}.jpg"))


def beds(name: str, colour: str = "#4f9a45") -> Upload:
    """Rows of plants that run towards the hills."""
    return _upload(landscapes.field(name, colour), name)


def pasture(name: str, body: str = "#f5f2ea", head: str = "#4a4340", size: int = 42) -> Upload:
    return _upload(landscapes.meadow(name, body, head, size), name)


def sketch(plot_numbers: list[str]) -> Upload:
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#f3f1e7")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 185, WIDTH, 215), "#d9cdb4")
    for place, number in enumerate(plot_numbers):
        left, top = 30 + place // 2 * 200, 30 + place % 2 * 200
        draw.rounded_rectangle((left, top, left + 180, top + 140), 8, "#bcd9a8", "#2a703d", 3)
        draw.text((left + 90, top + 70), number, "#2a703d", anchor="mm", font_size=32)
    return _upload(picture, "示意图")
