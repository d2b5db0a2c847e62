"""Seeded noise, and the surfaces that goods stand on."""

from functools import cache, lru_cache
from random import Random

from PIL import Image, ImageChops, ImageDraw, ImageFilter, ImageOps

Picture = Image.Image
Size = tuple[int, int]
WOODS = {"oak": ("#8a5a30", "#e6bf8a"), "walnut": ("#24130a", "#7d4f2d"), "birch": ("#c2ab8c", "#faf1e0")}
CLOTHS = {"linen": ("#cdbb9c", "#fffaee"), "indigo": ("#12233f", "#4b6f9c"), "sage": ("#728c6c", "#d3e0c3")}
SPOT = Image.radial_gradient("L").point(lambda far: round(255 * max(0, 1 - (far / 180) ** 2) ** 2))


def noise(size: Size, across: int, down: int = 0, seed: int = 0) -> Picture:
    cells = (across, down or across)
    levels = Random(seed).randbytes(cells[0] * cells[1])
    return Image.frombytes("L", cells, levels).resize(size, Image.Resampling.BICUBIC)


def clouds(size: Size, across: int, down: int, seed: int = 0) -> Picture:
    """Noise with finer noise in it."""
    coarse = Image.blend(noise(size, across, down, seed), noise(size, across * 3, down * 3, seed + 1), 0.38)
    return Image.blend(coarse, noise(size, across * 9, min(down * 9, size[1]), seed + 2), 0.22)


def tint(grey: Picture, dark: str, light: str, middle: str | None = None) -> Picture:
    return ImageOps.colorize(grey, dark, light, middle)


def ramp(size: Size, start: float = 0, end: float = 1) -> Picture:
    """Black above the fraction `start` of the height, white below `end`."""
    levels = bytes(max(0, min(255, round(255 * (y / size[1] - start) / (end - start)))) for y in range(size[1]))
    return Image.frombytes("L", (1, size[1]), levels).resize(size, Image.Resampling.NEAREST)


@lru_cache(32)
def glow(size: Size) -> Picture:
    """White in the middle, fading smoothly to black at the edges."""
    return SPOT.resize(size, Image.Resampling.BILINEAR)


@cache
def surface(kind: str, size: Size) -> Picture:
    width, height = size
    if kind in CLOTHS:
        weave = Image.blend(noise(size, width // 2, 40), noise(size, 40, height // 2, 1), 0.5)
        return tint(Image.blend(weave, noise(size, 3, 8, 4), 0.4), *CLOTHS[kind])
    if kind not in WOODS:
        return tint(Image.blend(clouds(size, 5, 9), noise(size, width // 2), 0.25), "#14181b", "#525b60")
    rings = Image.blend(noise(size, 3, 12, 3), ramp(size), 0.55).point(lambda level: level * 23 % 256)
    grain = Image.blend(clouds(size, 3, 45), rings.filter(ImageFilter.BoxBlur(1)), 0.2)
    for y in (0.3, 0.55, 0.89):
        ImageDraw.Draw(grain).line((0, y * height + 14, width, y * height - 14), 0, 3)
    return tint(grain.filter(ImageFilter.BoxBlur(0.6)), *WOODS[kind])


@cache
def foliage(size: Size, dark: str = "#12300f", light: str = "#9dbb4a") -> Picture:
    """Sunlit trees, far out of focus."""
    small, random = (size[0] // 3, size[1] // 3), Random(5)
    picture = tint(ImageChops.subtract(clouds(small, 5, 5, 8), ramp(small), 1.1, 110), dark, light)
    draw = ImageDraw.Draw(picture := picture.filter(ImageFilter.BoxBlur(4)), "RGBA")
    for _ in range(60):
        centre = random.random() * small[0], random.random() ** 2 * small[1]
        draw.circle(centre, random.uniform(4, 12), (255, 250, 190, random.randint(10, 65)))
    return picture.filter(ImageFilter.GaussianBlur(1.2)).resize(size, Image.Resampling.BILINEAR)
