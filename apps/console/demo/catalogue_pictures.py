"""Simple drawings in place of photographs and scans."""

import colorsys
import zlib
from io import BytesIO

from django.core.files.base import ContentFile
from PIL import Image, ImageDraw

from apps.attachments.uploads import Upload, read_upload

SIDE = 360
COLOURS = {
    "橙": "#f08a1d",
    "米": "#ecd9a0",
    "茶": "#6f9f4a",
    "蜜": "#e0a526",
    "油": "#c9b037",
    "苹果": "#d2402f",
    "猕猴桃": "#8fae3c",
    "核桃": "#a5763f",
}
HEAP = ((110, 215), (180, 215), (250, 215), (145, 160), (215, 160), (180, 105))


def _upload(picture: Image.Image, name: str, kind: str) -> Upload:
    content = BytesIO()
    picture.save(content, kind)
    return read_upload(ContentFile(content.getvalue(), f"{name}.{kind}"), allow_pdf=True)


def produce(name: str, pieces: int = len(HEAP)) -> Upload:
    """A heap in a crate, in a colour that suits the name."""
    red, green, blue = (
        round(255 * part) for part in colorsys.hsv_to_rgb(zlib.crc32(name.encode()) % 90 / 360, 0.7, 0.85)
    )
    colour = next((colour for word, colour in COLOURS.items() if word in name), f"rgb({red},{green},{blue})")
    picture = Image.new("RGB", (SIDE, SIDE), "#f3f1e7")
    draw = ImageDraw.Draw(picture)
    for x, y in reversed(HEAP[:pieces]):
        draw.ellipse((x - 40, y - 40, x + 40, y + 40), colour, "#ffffff", 3)
    for top in (225, 262):
        draw.rounded_rectangle((55, top, 305, top + 32), 6, "#9a7148")
    return _upload(picture, name, "JPEG")


def paper(name: str, kind: str = "PNG") -> Upload:
    picture = Image.new("RGB", (300, 420), "white")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((10, 10, 289, 409), outline="#2a703d", width=3)
    draw.text((150, 70), "SAMPLE", "#2a703d", anchor="mm", font_size=36)
    for top in range(130, 310, 30):
        draw.rectangle((45, top, 255, top + 8), "#d5dbd7")
    return _upload(picture, name, kind)
