"""Drawn farm scenes, in place of the photographs that workers would take."""

import random
from collections.abc import Callable
from io import BytesIO

from PIL import Image, ImageDraw

from apps.attachments.uploads import Upload

WIDTH, HEIGHT, HORIZON = 1200, 800, 330
LEAVES = ("#3f8a3a", "#54a345", "#6bb650")
Draw = ImageDraw.ImageDraw
# Draws one plant or animal standing at x, y, at a size.
Figure = Callable[[Draw, float, float, float], None]


def _oval(draw: Draw, x: float, y: float, across: float, down: float, colour: str) -> None:
    draw.ellipse((x - across, y - down, x + across, y + down), colour)


def _landscape(ground: str, dice: random.Random) -> tuple[Image.Image, Draw]:
    picture = Image.new("RGB", (WIDTH, HEIGHT))
    draw = ImageDraw.Draw(picture)
    for y in range(0, HORIZON, 6):
        draw.rectangle((0, y, WIDTH, y + 6), (132 + y // 4, 194 + y // 8, 236))
    _oval(draw, dice.randint(150, 1050), 90, 46, 46, "#ffe59a")
    for x in dice.sample(range(80, WIDTH, 260), 3):
        y = dice.randint(60, 160)
        for shift, size in ((-48, 24), (0, 38), (52, 27)):
            _oval(draw, x + shift, y - size / 2, size * 1.5, size, "#ffffff")
    for colour, height in (("#9cc4a8", 140), ("#6fa872", 75)):
        for x in range(dice.randint(-200, 0), WIDTH + 300, 380):
            _oval(draw, x, HORIZON, 300, height * dice.uniform(0.6, 1.1), colour)
    draw.rectangle((0, HORIZON, WIDTH, HEIGHT), ground)
    x = dice.choice((170, 900))
    draw.rectangle((x, HORIZON - 50, x + 120, HORIZON), "#f7f2e6")
    draw.polygon((x - 16, HORIZON - 50, x + 18, HORIZON - 88, x + 102, HORIZON - 88, x + 136, HORIZON - 50), "#4c5560")
    draw.rectangle((x + 48, HORIZON - 34, x + 72, HORIZON), "#8a5a36")
    return picture, draw


def _photo(picture: Image.Image, name: str) -> Upload:
    content = BytesIO()
    picture.reduce(2).save(content, "JPEG", quality=88)  # Halving smooths the edges.
    return Upload(f"{name}.jpg", "jpg", content.getvalue())


def field(name: str, growth: float, fruit: str = "") -> Upload:
    """Rows of plants, from bare ridges at `growth` 0 to full size at 1, with `fruit` or flowers of that colour."""
    dice = random.Random(name)
    picture, draw = _landscape("#7d5838", dice)
    for row in range(-7, 8):
        far, near = WIDTH / 2 + row * 85, WIDTH / 2 + row * 270
        draw.polygon((far - 26, HORIZON, far + 26, HORIZON, near + 88, HEIGHT, near - 88, HEIGHT), "#9a7049")
    for depth in (0.06, 0.17, 0.31, 0.48, 0.69, 0.94) if growth else ():
        y = HORIZON + depth * (HEIGHT - HORIZON)
        for row in range(-6, 7):
            x, size = WIDTH / 2 + row * (85 + 185 * depth), (20 + 56 * depth) * growth * dice.uniform(0.9, 1.1)
            draw.line((x, y, x, y - size * 1.3), LEAVES[0], max(2, round(size / 7)))
            for place, (across, up) in enumerate(((-0.5, 0.5), (0.5, 0.6), (-0.42, 1), (0.42, 1.1), (0, 1.45))):
                _oval(draw, x + across * size, y - up * size, size * 0.48, size * 0.28, LEAVES[place // 2])
            for across, up in ((-0.35, 0.7), (0.4, 0.4), (0.15, 1.05)) if fruit else ():
                _oval(draw, x + across * size, y - up * size, size * 0.17, size * 0.17, fruit)
    return _photo(picture, name)


def paddy(name: str, growth: float) -> Upload:
    """Tufts of rice in water, with ears at `growth` 1."""
    dice = random.Random(name)
    picture, draw = _landscape("#a9cbc4", dice)
    draw.rectangle((0, HORIZON, WIDTH, HORIZON + 10), "#7d9a4e")
    for depth in (0.08, 0.16, 0.26, 0.38, 0.53, 0.72, 0.96):
        y, size = HORIZON + depth * (HEIGHT - HORIZON), (30 + 120 * depth) * growth
        for row in range(-14, 15):
            x = WIDTH / 2 + row * (42 + 80 * depth)
            for lean in (-0.45, -0.22, 0, 0.22, 0.45):
                tip = x + lean * size, y - size * dice.uniform(0.75, 1)
                draw.line((x, y, *tip), dice.choice(LEAVES), round(2 + 4 * depth))
                if growth == 1:
                    _oval(draw, *tip, size * 0.04, size * 0.11, "#e3c565")
    return _photo(picture, name)


def _legs(draw: Draw, x: float, y: float, size: float, colour: str, places: tuple[float, ...]) -> None:
    for place in places:
        draw.line((x + place * size, y, x + place * size, y - size * 0.6), colour, round(size / 8))


def sheep(draw: Draw, x: float, y: float, size: float) -> None:
    _legs(draw, x, y, size, "#4a4038", (-0.55, -0.3, 0.3, 0.55))
    for across, up in ((-0.5, 0.8), (0, 0.72), (0.5, 0.8), (-0.3, 1.1), (0.28, 1.1)):
        _oval(draw, x + across * size, y - up * size, size * 0.44, size * 0.38, "#fbf7ee")
    _oval(draw, x + size * 0.75, y - size * 1.26, size * 0.17, size * 0.08, "#4a4038")
    _oval(draw, x + size, y - size * 1.1, size * 0.28, size * 0.22, "#4a4038")
    _oval(draw, x + size * 1.06, y - size * 1.16, size * 0.04, size * 0.04, "#ffffff")


def hen(draw: Draw, x: float, y: float, size: float) -> None:
    _legs(draw, x, y, size * 0.7, "#e0a526", (-0.15, 0.2))
    draw.polygon(
        (x - size * 0.2, y - size * 0.5, x - size * 0.85, y - size * 1.2, x - size * 0.55, y - size * 0.5), "#6b3a1e"
    )
    _oval(draw, x, y - size * 0.62, size * 0.58, size * 0.4, "#c0702f")
    _oval(draw, x - size * 0.08, y - size * 0.62, size * 0.32, size * 0.18, "#9c5522")
    _oval(draw, x + size * 0.45, y - size * 1.3, size * 0.14, size * 0.1, "#d2402f")
    draw.polygon(
        (x + size * 0.6, y - size * 1.14, x + size * 0.86, y - size * 1.04, x + size * 0.6, y - size * 0.96), "#e0a526"
    )
    _oval(draw, x + size * 0.44, y - size * 1.03, size * 0.22, size * 0.25, "#c0702f")
    _oval(draw, x + size * 0.52, y - size * 1.1, size * 0.035, size * 0.035, "#17211b")


def pasture(name: str, animal: Figure, count: int, growth: float = 1) -> Upload:
    dice = random.Random(name)
    picture, draw = _landscape("#86bd5e", dice)
    for top in (HORIZON + 22, HORIZON + 46):
        draw.line((0, top, WIDTH, top), "#b08a5c", 7)
    for left in range(20, WIDTH, 90):
        draw.line((left, HORIZON + 4, left, HORIZON + 70), "#9a7148", 10)
    for _flower in range(70):
        _oval(
            draw,
            dice.randint(0, WIDTH),
            dice.randint(420, HEIGHT),
            4,
            4,
            dice.choice(("#ffffff", "#ffe066", LEAVES[1])),
        )
    for place, column in enumerate(dice.sample(range(count), count), 1):
        depth = place / count
        x, y, size = (column + 0.5) * (WIDTH - 200) / count + 80, 450 + 270 * depth, (45 + 55 * depth) * growth
        size *= 1.7 if count == 1 else 1
        _oval(draw, x, y, size * 0.9, size * 0.14, "#6ea64c")
        animal(draw, x, y, size)
    return _photo(picture, name)


def spoiled_carton(name: str, stain: str) -> Upload:
    picture = Image.new("RGB", (WIDTH, HEIGHT), "#c9cdd1")
    draw = ImageDraw.Draw(picture)
    draw.polygon(((300, 200), (780, 200), (820, 290), (900, 330), (900, 680), (300, 680)), "#c49a62")
    draw.rectangle((570, 200, 630, 420), "#e3cfa6")
    _oval(draw, 770, 580, 110, 80, stain)
    return _photo(picture, name)
