"""Rounded things, lit by a window at the upper left."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from PIL import Image, ImageChops, ImageMath

from apps.demo.drawing.textures import Picture, noise

SIDE = 300
SQUARE = (SIDE, SIDE)
# Warm shadows keep food from turning grey.
WARMTH = [round(255 * (level / 255) ** power) for power in (0.56, 0.74, 0.86) for level in range(256)]
# The square of the half width at each height from -1 (top) to 1, and negative beyond the ends.
Profile = Callable[[float], float]


def oval(width: float = 1, height: float = 1, taper: float = 0, boxy: float = 2) -> Profile:
    return lambda y: (1 - abs(y / height) ** boxy) * (width * (1 + taper * y)) ** 2


@dataclass(frozen=True)
class Form:
    profile: Profile = lambda y: 1 - y * y
    gloss: float = 0.5
    polish: int = 30
    roughness: float = 0.3
    lumps: float = 0.05
    bend: float = 0
    flatness: float = 0


def _field(value: Profile, side: int, *, across: bool = False) -> Picture:
    line = Image.new("F", (side, 1) if across else (1, side))
    line.putdata([value(((step + 0.5) / side - 0.5) * 2.16) for step in range(side)])
    return line.resize((side, side), Image.Resampling.NEAREST)


def solid(skin: Picture, form: Form, relief: Picture | None = None, angle: float = 0) -> Picture:
    """The profile turned on a lathe. It is rotated before it is lit, so the light never turns with it."""
    side = skin.width
    fields: dict[str, Any] = {"width": _field(form.profile, side), "x": _field(float, side, across=True)}
    fields["spine"] = _field(lambda y: form.bend * (y * y - 0.4), side)
    fields["lumps"] = noise((5, 5), 5, seed=int(angle)).convert("F").resize(skin.size, Image.Resampling.BICUBIC)
    # The square of the thickness at each pixel.
    depth = ImageMath.lambda_eval(
        lambda v: v["width"] - (x := v["x"] - v["spine"]) * x + (v["lumps"] - 128) * (form.lumps / 128), **fields
    ).rotate(angle, Image.Resampling.BILINEAR, fillcolor=-1)
    relief = (relief or Image.new("L", skin.size)).rotate(angle, Image.Resampling.BILINEAR)
    for name, step in {"left": (1, 0), "right": (-1, 0), "above": (0, 1), "below": (0, -1)}.items():
        fields[name], fields[f"{name} relief"] = ImageChops.offset(depth, *step), ImageChops.offset(relief, *step)

    def shade(v: dict[str, Any]) -> list[Picture]:
        dx, dy, rough = v["left"] - v["right"], v["above"] - v["below"], form.roughness / 100
        nx = dx * (side / 8.64) + v["float"](v["left relief"] - v["right relief"]) * rough
        ny = dy * (side / 8.64) + v["float"](v["above relief"] - v["below relief"]) * rough
        nz = v["max"](v["depth"], 0.0) ** 0.5 + form.flatness
        length = (nx * nx + ny * ny + nz * nz + 1e-6) ** 0.5
        lit = v["max"]((nx * -0.48 - ny * 0.58 + nz * 0.66) / length, -0.1) * 190 + 80
        bounced = v["max"]((nx * 0.7 + ny * 0.5 - nz * 0.6) / length, 0.0) * 70
        mirrored = (nx * -0.46 - ny * 0.3 + nz * 0.835) / length * 512 - 257
        cover = v["depth"] * 400 / (abs(dx) + abs(dy) + 1e-5)
        return [layer.im.convert("L") for layer in (lit + bounced, mirrored, cover)]

    lit, mirrored, cover = ImageMath.lambda_eval(shade, depth=depth, **fields)
    body = ImageChops.multiply(skin.rotate(angle, Image.Resampling.BILINEAR), lit.convert("RGB").point(WARMTH))
    facing = [(level + 257) / 512 for level in range(256)]
    shine = [round(form.gloss * (min(235, 330 * f**form.polish) + 35 * f**6)) for f in facing]
    body.paste("#fffdf5", mask=mirrored.point(shine))
    body.putalpha(cover)
    return body


def plain(colour: str, side: int = SIDE) -> Picture:
    return Image.new("RGB", (side, side), colour)
