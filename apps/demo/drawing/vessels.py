"""What goods are served and sold in."""

from functools import cache
from math import cos, pi, sin, sqrt, tau
from random import Random

from PIL import Image, ImageDraw, ImageFilter, ImageOps

from apps.demo.drawing.light import SQUARE, Form, oval, plain, solid
from apps.demo.drawing.plants import leaf
from apps.demo.drawing.textures import Picture, clouds, glow, ramp, surface, tint

DISH = (500, 400)
RIM, RIM_X, RIM_Y = 150, 236, 105


def _ellipse(size: tuple[int, int]) -> Picture:
    mask = Image.new("L", (size[0] * 2, size[1] * 2))
    ImageDraw.Draw(mask).ellipse((0, 0, mask.width - 1, mask.height - 1), 255)
    return mask.reduce(2)


@cache
def dish(glaze: str) -> tuple[Picture, Picture]:
    """The whole of a bowl, and its near wall, which hides what lies inside. Without a glaze it is a basket."""
    skin = plain(glaze or "#4a2a10")
    strand = solid(tint(clouds((48, 48), 3, 1), "#c48c48", "#f7d9a0"), Form(oval(0.26), lumps=0), angle=90)
    strand = strand.crop(strand.getbbox())
    for row in range(0 if glaze else 26):
        for column in range(-5, 6):
            turn = (column + row % 2 / 2) * 0.3
            piece = strand.rotate(sin(turn) * 32, Image.Resampling.BILINEAR, True)
            x, y = 150 + sin(turn) * (144 - row**2 / 13), 142 + row * 5.5 + cos(turn) * 62 - row**2 / 20
            skin.paste(piece, (round(x - piece.width / 2), round(y - piece.height / 2)), piece)
    outside = solid(skin, Form(gloss=0, lumps=0, flatness=1)).resize((516, 516))
    outside.paste("white", (75, 330), glow((70, 110)).point(lambda level: level // 3 if glaze else 0))
    near = outside.crop((8, 258, 508, 516)).resize((500, 250)).crop((0, -RIM, 500, 250))
    opening, corner = _ellipse((RIM_X * 2, RIM_Y * 2)), (250 - RIM_X, RIM - RIM_Y)
    near.paste((0, 0, 0, 0), corner, opening)
    bowl = near.copy()
    bowl.paste(tint(ramp(opening.size), glaze or "#6b421c", "#20140c"), corner, opening)
    bead = solid(plain(glaze, 12), Form(gloss=0, lumps=0, flatness=3)) if glaze else strand.resize((46, 17))
    for step in range(steps := 600 if glaze else 70):
        turn = step / steps * tau
        twist = cos(turn) * (50 if turn < pi else -50) + 28
        piece = bead if glaze else bead.rotate(twist, Image.Resampling.BILINEAR, True)
        x, y = 250 + RIM_X * cos(turn) - piece.width / 2, RIM + RIM_Y * sin(turn) - piece.height / 2
        for layer in (bowl, near) if turn < pi else (bowl,):
            layer.alpha_composite(piece, (round(x), round(y)))
    return bowl, near


@cache
def grains(colour: str, length: int, width: float) -> list[Picture]:
    form = Form(oval(width), 0.5, 14, lumps=0.02, flatness=0.4)
    return [solid(plain(colour, length * 2), form, angle=angle).reduce(2) for angle in range(0, 180, 20)]


@cache
def heap(colour: str, length: int, width: float) -> Picture:
    """A mound of grains that fills a dish."""
    mound, random, kernels = Image.new("RGBA", DISH), Random(3), grains(colour, length, width)
    mound.paste(tint(Image.new("L", (440, 210), 215), "#4a2c10", colour), (30, 48), _ellipse((440, 210)))
    for _ in range(min(5500, round(330_000 / length**2 / width))):
        turn, far, kernel = random.random() * tau, sqrt(random.random()), random.choice(kernels)
        x, y = 250 + 226 * far * cos(turn), 158 + 102 * far * sin(turn) - 105 * (1 - far) ** 0.9 * 1.25
        mound.paste(kernel, (round(x - length / 2), round(y - length / 2)), kernel)
    cover = mound.getchannel("A").point(lambda level: min(255, level * 2))
    mound.paste("#4a2c10", (190, 40), glow((460, 340)).point(lambda level: level // 4))
    mound.putalpha(cover)
    return mound


@cache
def board() -> Picture:
    plate, edge = Image.new("RGBA", (560, 320)), _ellipse((560, 296))
    plate.paste("#70451f", (0, 22), edge)
    plate.paste(tint(clouds(edge.size, 2, 26), "#b57f45", "#f3d29c"), (0, 0), edge)
    return plate


def _band(skin: Picture, size: tuple[int, int], gloss: float) -> Picture:
    """A cylinder seen from a little above, so that its middle sags."""
    lit = solid(skin, Form(lambda y: 1, gloss, 8, lumps=0, flatness=1.2)).crop((11, 2, 289, 298)).resize(size)
    band = Image.new("RGBA", (size[0], (size[1] + size[0] // 9 + 1) * 3))
    tall = lit.resize((size[0], size[1] * 3))
    for x in range(size[0]):
        sag = round(size[0] / 3 * sqrt(1 - (2 * x / size[0] - 1) ** 2))
        band.paste(tall.crop((x, 0, x + 1, tall.height)), (x, sag))
    return band.reduce((1, 3))


@cache
def glass(dark: str, light: str, word: str, *, is_jar: bool) -> Picture:
    """A labelled jar or bottle, with the light coming through what it holds."""
    half, neck, cap = (165, 140, 116) if is_jar else (104, 32, 16)
    shoulder, throat = oval(half / 250, 0.72, 0, 12 if is_jar else 6), oval(neck / 260, 0.6, 0, 20)
    form = Form(lambda y: max(shoulder(y - 0.26), throat(y + (0.1 if is_jar else 0.38))), lumps=0)
    outline = solid(plain("white"), form).getchannel("A").resize((540, 540))
    thickness = outline.filter(ImageFilter.BoxBlur(half // 3)).point(lambda level: max(0, level * 2 - 255))
    vessel = tint(thickness, "#3d1c02", light, dark)
    vessel.paste(dark, mask=ImageOps.invert(ramp(vessel.size, 0.1, 0.8)).point(lambda level: level * 2 // 3))
    for inset, width, strength in ((22, 16, 170), (46, 4, 110), (half * 2 - 24, 7, 70)):
        gleam = Image.new("L", vessel.size)
        ImageDraw.Draw(gleam).rounded_rectangle((270 - half + inset, 218, 270 - half + inset + width, 470), 8, strength)
        vessel.paste("white", mask=gleam.filter(ImageFilter.BoxBlur(3)))
    vessel.putalpha(outline)
    label = surface("linen", SQUARE).point(lambda level: level // 2 + 130)
    draw = ImageDraw.Draw(label)
    draw.rectangle((-9, 16, 309, 284), None, dark, 3)
    draw.text((150, 215), word, "#4a2c12", anchor="mm", font_size=44, stroke_width=0.6)
    for angle, x in ((35, 62), (-35, 122)):
        label.paste(sprig := leaf(angle).resize((116, 130)), (x, 45), sprig)
    vessel.alpha_composite(_band(label, (half * 2 - 2, 160), 0), (271 - half, 262))
    lid, radius = tint(clouds(SQUARE, 9, 2), "#9c6a34", "#e9c690"), neck + 8
    vessel.alpha_composite(_band(lid, (radius * 2, 58), 0.3), (270 - radius, cap))
    top = _ellipse((radius * 2, radius * 4 // 9 + 3))
    vessel.paste(tint(clouds(top.size, 2, 5), "#cfa064", "#f6dcab"), (270 - radius, cap - top.height // 2), top)
    return vessel
