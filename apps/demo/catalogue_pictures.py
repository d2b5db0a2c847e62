"""Simple drawings in place of photographs and scans."""

from io import BytesIO

from django.core.files.base import ContentFile
from PIL import Image, ImageColor, ImageDraw, ImageFilter

from apps.attachments.uploads import Upload, read_upload

SIDE = 360
# The first word that is in a name gives its colour.
COLOURS = {
    "猕猴桃": "#8fae3c",
    "核桃": "#a5763f",
    "黄桃": "#f5b83d",
    "桃": "#f4978a",
    "橙": "#f08a1d",
    "柚": "#e3cb45",
    "柿": "#e0722a",
    "梨": "#bccb57",
    "杨梅": "#8e1f3c",
    "苹果": "#d2402f",
    "番茄": "#e04a2f",
    "枣": "#93321f",
    "豆": "#a03a35",
    "玉米": "#f3cb3f",
    "小米": "#edc04c",
    "米": "#e9dcb5",
    "面": "#ece3cd",
    "油": "#d9b52f",
    "茶": "#6f9f4a",
    "蜜": "#e0a526",
}
LEAF = "#4f9145"
HEAP = ((110, 215), (180, 215), (250, 215), (145, 160), (215, 160), (180, 105))


def _upload(picture: Image.Image, name: str, kind: str) -> Upload:
    content = BytesIO()
    picture.save(content, kind)
    return read_upload(ContentFile(content.getvalue(), f"{name}.{kind}"), allow_pdf=True)


def _crate(draw: ImageDraw.ImageDraw, colour: str, pieces: int) -> None:
    for x, y in reversed(HEAP[:pieces]):
        draw.ellipse((x - 40, y - 40, x + 40, y + 40), colour, _tint(colour, 0.5), 2)
        draw.ellipse((x - 24, y - 24, x - 8, y - 10), _tint(colour, 0.45))
        draw.chord((x, y - 48, x + 30, y - 26), 160, 20, LEAF)
    for top in (225, 260):
        draw.rounded_rectangle((55, top, 305, top + 32), 6, "#b58a58")
    for left in (70, 272):
        draw.rectangle((left, 225, left + 18, 292), "#9a7148")


def _bowl(draw: ImageDraw.ImageDraw, colour: str, pieces: int) -> None:
    for row in range(9):
        for column in range(row * 2 + 1):
            x, y = 180 + (column - row) * 12, 102 + row * 10 + column % 2 * 5
            draw.ellipse((x - 10, y - 7, x + 10, y + 7), colour, _tint(colour, -0.2))
    draw.rounded_rectangle((135, 270, 225, 292), 5, "#35597f")
    draw.pieslice((60, 85, 300, 285), 0, 180, "#4672a0")
    draw.rounded_rectangle((56, 180, 304, 194), 7, "#fdfdfb")


def _bottle(draw: ImageDraw.ImageDraw, colour: str, pieces: int, half: int = 48, neck: int = 18) -> None:
    draw.rectangle((180 - neck, 80, 180 + neck, 130), _tint(colour, 0.4))
    draw.rounded_rectangle((180 - half, 112, 180 + half, 292), 30, colour)
    draw.rounded_rectangle((174 - neck, 66, 186 + neck, 96), 6, "#7b5533")
    draw.rectangle((180 - half, 178, 180 + half, 252), "#fffaf0")
    draw.chord((156, 198, 204, 244), 160, 20, LEAF)


def _jar(draw: ImageDraw.ImageDraw, colour: str, pieces: int) -> None:
    _bottle(draw, colour, pieces, half=82, neck=58)


def _cobs(draw: ImageDraw.ImageDraw, colour: str, pieces: int) -> None:
    for x in (105, 255, 180):
        draw.rounded_rectangle((x - 27, 72, x + 27, 270), 27, _tint(colour, -0.15))
        for y in range(86, 240, 14):
            for left in (x - 21, x - 6, x + 9):
                draw.rounded_rectangle((left, y, left + 12, y + 11), 4, colour)
        for side in (-1, 1):
            draw.polygon([(x + side * 40, 150), (x + side * 32, 262), (x, 292), (x - side * 6, 250)], LEAF)


SHAPES = {"玉米": _cobs, "蜂蜜": _jar, "油": _bottle, "汁": _bottle, "白茶": _jar, **dict.fromkeys("米面豆枣", _bowl)}


def _tint(colour: str, part: float) -> tuple[int, ...]:
    """Lighter, or darker if `part` is negative."""
    return tuple(round(value + abs(part) * (255 * (part > 0) - value)) for value in ImageColor.getrgb(colour))


def produce(name: str, pieces: int = len(HEAP)) -> Upload:
    """A crate, a bowl or a bottle, in a shape and colour that suit the name."""
    colour = next((colour for word, colour in COLOURS.items() if word in name), "#d9a441")
    picture = Image.new("RGB", (SIDE, SIDE), _tint(colour, 0.82))
    draw = ImageDraw.Draw(picture)
    draw.rectangle((0, 262, SIDE, SIDE), _tint(colour, 0.66))
    draw.ellipse((45, 278, 315, 304), _tint(colour, 0.45))
    next((shape for word, shape in SHAPES.items() if word in name), _crate)(draw, colour, pieces)
    return _upload(picture.filter(ImageFilter.SMOOTH), name, "JPEG")


def paper(name: str, kind: str = "PNG") -> Upload:
    picture = Image.new("RGB", (300, 420), "white")
    draw = ImageDraw.Draw(picture)
    draw.rectangle((10, 10, 289, 409), outline="#2a703d", width=3)
    draw.text((150, 70), "SAMPLE", "#2a703d", anchor="mm", font_size=36)
    for top in range(130, 310, 30):
        draw.rectangle((45, top, 255, top + 8), "#d5dbd7")
    return _upload(picture, name, kind)
