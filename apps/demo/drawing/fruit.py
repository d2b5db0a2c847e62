"""Whole fruit and cut halves."""

from dataclasses import dataclass
from functools import cache
from math import cos, sin, tau
from random import Random

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

from apps.demo.drawing.light import SIDE, SQUARE, Form, oval, solid
from apps.demo.drawing.textures import Picture, glow, noise, tint


@dataclass(frozen=True)
class Fruit:
    dark: str
    light: str
    form: Form
    # Words for its features, such as "stalk freckles".
    marks: str = ""
    # Pith and flesh, for fruit that is shown cut.
    inside: tuple[str, str] | None = None


def _around(turn: float, far: float, x: float = 300, y: float = 300, squash: float = 1) -> tuple[float, float]:
    return x + far * cos(turn * tau), y + far * sin(turn * tau) * squash


@cache
def _skin(fruit: Fruit) -> tuple[Picture, Picture]:
    random, marks = Random(1), fruit.marks.split()
    mottle = Image.blend(noise(SQUARE, 3, 3, 6), noise(SQUARE, 90, 6 if "streaks" in marks else 90), 0.2)
    skin = tint(ImageOps.autocontrast(mottle, 2), fruit.dark, fruit.light)
    draw, relief = ImageDraw.Draw(skin, "RGBA"), noise(SQUARE, 110)
    if "wrinkles" in marks:
        relief = noise(SQUARE, 15, 9).point(lambda level: min(255, int(abs(level - 128) ** 0.6 * 16)))
        skin = Image.blend(skin, ImageChops.multiply(skin, relief.convert("RGB")), 0.3)
    if "freckles" in marks:
        for _ in range(500):
            draw.circle((random.random() * SIDE, random.random() * SIDE), 0.8, (225, 185, 110, 110))
    if "seeds" in marks or "beads" in marks:
        relief, rows = Image.new("L", SQUARE, 128), 13 if "seeds" in marks else 19
        for row in range(-rows // 2, rows // 2 + 1):
            for column in range(-rows // 2, rows // 2 + 1):
                across, down = ((step + random.random() / 3) * 3 / rows for step in (column + row % 2 / 2, row))
                x, y = 150 + 140 * sin(across) * cos(down * 0.8), 150 + 140 * sin(down)
                ImageDraw.Draw(relief).circle((x, y), 7, 0 if "seeds" in marks else 255)
                if "seeds" in marks:
                    draw.ellipse((x - 2, y - 4, x + 2, y + 3), "#f7d268")
        relief = relief.filter(ImageFilter.GaussianBlur(3))
    if "seam" in marks:
        seam = Image.new("L", SQUARE)
        ImageDraw.Draw(seam).arc((105, 8, 195, 292), 270, 90, 90, 5)
        skin.paste("#5a1c0c", mask=seam.filter(ImageFilter.GaussianBlur(3)))
    if "stalk" in marks:
        skin.paste("#5c4a0c", (105, 36), glow((90, 50)))
    return skin, relief


@cache
def whole(fruit: Fruit, angle: int) -> Picture:
    skin, relief = _skin(fruit)
    body, crown = solid(skin, fruit.form, relief, angle), Image.new("RGBA", (600, 600))
    draw, random = ImageDraw.Draw(crown), Random(angle)
    if "calyx" in fruit.marks:
        for sepal in range(7):
            turn, far = sepal / 7 + random.random() / 14, random.uniform(110, 175)
            root, tip = (300, 112), _around(turn, far, 300, 122, 0.65)
            for edge, colour in ((-0.06, "#2c5c18"), (0.06, "#5c942b")):
                draw.polygon([root, _around(turn + edge, far * 0.4, 300, 104, 0.65), tip], colour)
        draw.line([(300, 112), (303, 75), (322, 48)], "#5f8c2c", 17, "curve")
    if "stalk" in fruit.marks:
        draw.line([(300, 126), (302, 80), (312, 42), (326, 14)], "#553419", 12, "curve")
    if "button" in fruit.marks:
        draw.polygon([_around(n / 10, 11 + n % 2 * 9, 300, 122, 0.7) for n in range(10)], "#5d7222")
    if crown.getbbox():
        body.alpha_composite(crown.reduce(2).rotate(angle, Image.Resampling.BILINEAR))
    return body


@cache
def _face(fruit: Fruit, pith: str, flesh: str) -> Picture:
    face, random, is_citrus = Image.new("RGB", (600, 600), fruit.dark), Random(2), "button" in fruit.marks
    draw = ImageDraw.Draw(face, "RGBA")
    draw.circle((300, 300), 262 if is_citrus else 270, pith if is_citrus else flesh)
    draw.circle((300, 300), 240, flesh)
    if not is_citrus:
        face.paste(pith, (60, 60), glow((480, 480)))
    for _ in range(1300):
        turn, far = random.random(), 30 + 180 * random.random() ** 0.6
        juice = random.choice(((255, 250, 215, 60), (255, 255, 230, 30), (190, 70, 0, 40 if is_citrus else 10)))
        draw.line([_around(turn, far), _around(turn + random.uniform(-0.004, 0.004), far + 30)], juice, 5)
    for n in range(11 if is_citrus else 0):
        turn = (n + random.random() / 3) / 11
        draw.line([(300, 300), _around(turn, 245)], pith, 5)
        draw.polygon([_around(turn, 215), _around(turn - 0.014, 246), _around(turn + 0.014, 246)], pith)
    for n in range(0 if is_citrus else 90):
        turn, far = n / 90 + random.random() / 90, random.uniform(92, 140)
        draw.line([_around(turn, far), _around(turn, far + 14)], "#1d1408", 7)
    core = 22 if is_citrus else 54
    draw.polygon([_around(n / 22, core + n % 2 * 9) for n in range(22)], "#fcf3cf")
    cover = Image.new("L", face.size)
    ImageDraw.Draw(cover).circle((300, 300), 276, 255)
    face.putalpha(cover)
    return face.resize((SIDE, 244), Image.Resampling.LANCZOS)


@cache
def half(fruit: Fruit, angle: int) -> Picture:
    """Leaning back, so that a crescent of skin shows under the cut."""
    if not fruit.inside:
        return whole(fruit, angle)
    skin, relief = _skin(fruit)
    cup = Form(lambda y: 1 - (y / (1 if y > 0 else 0.7)) ** 2, 0.2, roughness=0.08, lumps=0)
    body = solid(skin, cup, relief)
    body.alpha_composite(_face(fruit, *fruit.inside), (0, 24))
    return body.rotate(angle, Image.Resampling.BICUBIC)


def _pear(y: float) -> float:
    return max(oval(0.78, 0.76)(y - 0.22), oval(0.46, 0.8, 0.4)(y + 0.05))


ORANGE = Fruit("#ff8200", "#ffa010", Form(oval(1, 0.97), 0.55, 34, 0.11), "button", ("#ffefc4", "#ff9a0d"))
HUYOU = Fruit("#f7b212", "#ffd838", Form(oval(1, 0.92), 0.45, 28, 0.11), "button", ("#fff8dc", "#fbc638"))
POMELO = Fruit("#c3cc38", "#fbe75a", Form(oval(0.93, 1, 0.2), 0.35, 22, 0.1), "button", ("#fff6e4", "#f4685a"))
APPLE = Fruit("#b80620", "#fb6a44", Form(oval(0.97, 0.92, -0.1, 2.25), 0.65, 70, 0.02), "streaks freckles stalk")
PEAR = Fruit("#a7c33a", "#f0dc62", Form(_pear, 0.35, 26, 0.04, 0.03), "freckles stalk")
PEACH = Fruit("#fa4658", "#ffdcb4", Form(oval(0.98, 0.95), 0.2, 5, 0.04), "seam")
YELLOW_PEACH = Fruit("#fa8a26", "#ffd947", PEACH.form, "seam")
TOMATO = Fruit("#e0140a", "#fb4218", Form(oval(1, 0.86, 0, 2.2), 0.9, 80, 0.005, 0.07), "calyx")
PERSIMMON = Fruit("#f8600a", "#ff941c", Form(oval(1, 0.82, 0, 2.6), 0.55, 40, 0.01), "calyx")
STRAWBERRY = Fruit("#cf0718", "#f72c22", Form(oval(0.8, 0.95, -0.33, 2.2), 0.8, 45, 1.3), "seeds calyx")
BAYBERRY = Fruit("#5c0620", "#c0173a", Form(oval(), 0.6, 30, 2.2), "beads")
KIWI = Fruit("#7c5a28", "#ad8a48", Form(oval(0.8, 1, 0, 2.3), 0.1, 6, 0.2), "freckles", ("#e6f08a", "#79ad24"))
RED_KIWI = Fruit(KIWI.dark, "#9c8c44", KIWI.form, KIWI.marks, ("#e8142a", "#b9cf36"))
WALNUT = Fruit("#c48f52", "#efcb92", Form(oval(0.86, 0.98), 0.15, 10, 0.4, 0.08), "wrinkles seam leafless")
HICKORY = Fruit("#7a4c28", "#b5834e", Form(oval(0.92, 0.98), 0.3, 14, 0.15), "wrinkles seam leafless")
JUJUBE = Fruit("#8e130c", "#cb3a1c", Form(oval(0.64, 1, 0, 2.7), 0.55, 30, 0.35), "wrinkles leafless")
EGG = Fruit("#eab483", "#f8d6b0", Form(oval(0.76, 1, 0.12), 0.2, 10, 0.02, 0), "freckles leafless")
SWEET_POTATO = Fruit(
    "#9c3446", "#d37a6c", Form(oval(0.46, 1, 0.1, 1.8), 0.15, 8, 0.08, 0.04, 0.12), "freckles leafless"
)
