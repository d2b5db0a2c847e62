"""Drawn landscapes and sketch maps, in place of photographs."""

from io import BytesIO

from django.core.files.base import ContentFile
from PIL import Image, ImageDraw

from apps.attachments.uploads import Upload, read_upload

WIDTH, HEIGHT, HORIZON = 640, 400, 170


def _upload(picture: Image.Image, name: str) -> Upload:
    content = BytesIO()
    picture.save(content, "JPEG")
    return read_upload(ContentFile(content.getvalue(), f"{name}.jpg"))


def _landscape(ground: str) -> tuple[Image.Image, ImageDraw.ImageDraw]:
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#d8ecf5")
    draw = ImageDraw.Draw(picture)
    draw.ellipse((520, 25, 580, 85), "#f6d365")
    for left, right, top, colour in ((-120, 300, 80, "#9cc49a"), (200, 760, 105, "#83b585")):
        draw.ellipse((left, top, right, 420), colour)
    draw.rectangle((0, HORIZON, WIDTH, HEIGHT), ground)
    draw.rectangle((70, 135, 150, 180), "#f7f3e8")
    draw.polygon(((60, 137), (110, 105), (160, 137)), "#6b5b54")
    return picture, draw


def beds(name: str, colour: str = "#4f9a45") -> Upload:
    """Rows of plants that run towards the hills."""
    picture, draw = _landscape("#a9825a")
    for depth in range(1, 8):
        y, size = HORIZON + 12 + depth**2 * 4, 3 + depth * 2.2
        for row in range(-9, 10):
            x = WIDTH / 2 + row * (22 + depth**2 * 1.5)
            draw.ellipse((x - size, y - size * 0.7, x + size, y + size * 0.7), "#3f8139")
            draw.ellipse((x - size / 2, y - size * 0.7, x + size / 2, y + size * 0.1), colour)
    return _upload(picture, name)


def pasture(name: str, body: str = "#f5f2ea", head: str = "#4a4340", size: int = 42) -> Upload:
    picture, draw = _landscape("#8fc274")
    for x, y in ((420, 215), (230, 235), (540, 285), (120, 310), (340, 320)):
        for leg in (x - size / 2, x + size / 3):
            draw.rectangle((leg, y, leg + size / 7, y + size), head)
        draw.ellipse((x - size, y - size * 0.65, x + size, y + size * 0.65), body)
        draw.ellipse((x + size * 0.65, y - size * 0.85, x + size * 1.3, y - size * 0.2), head)
    return _upload(picture, name)


def sketch(plot_numbers: list[str]) -> Upload:
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#f3f1e7")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 185, WIDTH, 215), "#d9cdb4")
    for place, number in enumerate(plot_numbers):
        left, top = 30 + place // 2 * 200, 30 + place % 2 * 200
        draw.rounded_rectangle((left, top, left + 180, top + 140), 8, "#bcd9a8", "#2a703d", 3)
        draw.text((left + 90, top + 70), number, "#2a703d", anchor="mm", font_size=32)
    return _upload(picture, "示意图")
