"""Leaves, and the long goods."""

from functools import cache
from itertools import pairwise
from random import Random

from PIL import Image, ImageChops, ImageDraw, ImageFilter

from apps.demo.drawing.light import SIDE, SQUARE, Form, oval, plain, solid
from apps.demo.drawing.textures import Picture, clouds, noise, ramp, tint


def _veins(midrib: int, bend: float) -> Picture:
    veins = Image.new("L", (600, 600))
    draw = ImageDraw.Draw(veins)
    spine = [(300 + bend * 278 * (((y - 300) / 278) ** 2 - 0.4), y) for y in range(0, 660, 60)]
    draw.line(spine, 255, midrib)
    for x, y in spine:
        for side in (-1, 1):
            draw.line([(x + side * out, y - out * 0.6 - out**2 / 500) for out in range(0, 240, 30)], 130, 3)
    return veins.reduce(2)


@cache
def leaf(angle: int, dark: str = "#1c5718", light: str = "#6aa832", width: float = 0.42) -> Picture:
    skin, veins = tint(clouds(SQUARE, 3, 3, angle), dark, light), _veins(6, 0.16)
    skin.paste("#a9cc62", mask=veins.point(lambda level: level * 2 // 3))
    relief = Image.blend(veins.filter(ImageFilter.BoxBlur(4)), clouds(SQUARE, 5, 5), 0.3)
    form = Form(lambda y: (1 - y * y) * abs(1 - y * y) * (width * (1 + y / 4)) ** 2 - 1e-3, 0.3, 20, -1.4, 0, 0.16, 0.3)
    return solid(skin, form, relief, angle)


@cache
def blade(angle: int, colour: str, width: float) -> Picture:
    """A leaf too small to show veins."""
    return solid(plain(colour, 110), Form(oval(width, 1, 0.3, 1.2), 0.3, 12, lumps=0, bend=0.15), angle=angle)


@cache
def pak_choi() -> Picture:
    """Pale stalks that swell from one root and open into dark blades."""
    skin, veins = tint(clouds(SQUARE, 4, 4), "#1f7020", "#78c23c"), _veins(9, 0)
    skin.paste("#c2e296", mask=ImageChops.multiply(veins, ramp(SQUARE, -0.1, 0.4)))
    skin.paste(tint(clouds(SQUARE, 12, 1), "#c6e39a", "#fbfff0"), mask=ramp(SQUARE, 0.48, 0.7))
    relief = Image.blend(veins.filter(ImageFilter.BoxBlur(4)), clouds(SQUARE, 4, 4), 0.5)
    relief.paste(clouds(SQUARE, 5, 1), mask=ramp(SQUARE, 0.45, 0.6))
    top, stalk = oval(0.36, 0.56, 0.15), oval(0.21, 0.62, 0.55)
    form = Form(lambda y: max(top(y + 0.42), stalk(y - 0.36)), 0.3, 20, -0.6, 0.012, 0, 0.1)
    head = Image.new("RGBA", (400, 400))
    for angle, x, y in ((0, 50, 25), (17, 5, 55), (-17, 95, 55), (4, 42, 80)):
        head.alpha_composite(solid(skin, form, relief, angle), (x, y))
    return head


@cache
def cob(angle: int) -> Picture:
    skin, relief, random = plain("#e09c14"), Image.new("L", SQUARE), Random(angle)
    edges = [150 + offset for offset in (-44, -38, -26, -9, 9, 26, 38, 44)]
    for column, (left, right) in enumerate(pairwise(edges)):
        for top in range(column % 2 * 4, SIDE, 11):
            kernel = (left, top, right - 1, top + 9)
            ImageDraw.Draw(skin).rounded_rectangle(kernel, 4, random.choice(("#ffd23c", "#ffdc58", "#ffe88e")))
            ImageDraw.Draw(relief).ellipse(kernel, 255)
    form = Form(oval(0.27, 0.98, 0.16, 5), 0.5, 20, 0.1, 0)
    ear = solid(skin.filter(ImageFilter.SMOOTH), form, relief.filter(ImageFilter.BoxBlur(2)), angle)
    husk = tint(clouds(SQUARE, 16, 1), "#4f8a24", "#dbe9a0")
    for bend in (-0.42, 0.42):
        sheath = Form(lambda y: 0.016 * (1 - ((y - 0.4) / 0.63) ** 2), 0.2, lumps=0, bend=bend)
        ear.alpha_composite(solid(husk, sheath, angle=angle - bend * 12))
    return ear


def noodles(angle: int) -> Picture:
    strands = noise(SQUARE, 150, 2)
    skin = tint(strands, "#b89a6c", "#fbebc8")
    skin.paste("#b83020", (0, 130, SIDE, 170))
    return solid(skin, Form(oval(0.2, 1, 0, 60), 0.1, roughness=0.08, lumps=0), strands, angle)
