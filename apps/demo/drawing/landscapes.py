"""The farm's fields and animals, and its emblem."""

from functools import cache
from math import sin
from random import Random

from PIL import Image, ImageDraw, ImageFilter

from apps.demo.drawing import fruit
from apps.demo.drawing.light import Form, oval, plain, solid
from apps.demo.drawing.plants import blade, leaf
from apps.demo.drawing.scene import Scene
from apps.demo.drawing.textures import Picture, clouds, noise, ramp, tint

WIDTH, HEIGHT, HORIZON = 800, 500, 200
SIZE = (WIDTH, HEIGHT)


@cache
def _valley(dark: str, light: str) -> Picture:
    picture = tint(ramp(SIZE, 0, 0.33), "#6fb0e4", "#fdf3d8")
    picture.paste("white", mask=clouds(SIZE, 5, 12).point(lambda level: max(0, level - 125) * 3))
    hills = ((85, 110, 3, "#93b3c4", "#a9c5cd"), (135, 85, 4, "#5b8c78", "#86ad8c"))
    for top, rise, peaks, *colours in (*hills, (178, 34, 18, "#1c4420", "#6c9a42")):
        mask, skyline = Image.new("L", SIZE), clouds((WIDTH, 1), peaks, 1, top).tobytes()
        outline = [(x, top + (level / 255 - 0.5) * rise) for x, level in enumerate(skyline)]
        ImageDraw.Draw(mask).polygon([*outline, SIZE, (0, HEIGHT)], 255)
        picture.paste(tint(clouds(SIZE, peaks * 3, peaks * 3), *colours), mask=mask.filter(ImageFilter.BoxBlur(1)))
    ground = tint(Image.blend(clouds(SIZE, 6, 24), noise(SIZE, 400, 130), 0.35), dark, light)
    return Image.composite(ground, picture, ramp(SIZE, 0.395, 0.41))


def _plant(colour: str, *, is_rice: bool, has_fruit: bool) -> Picture:
    plant, random = Image.new("RGBA", (240, 240)), Random(4)
    for _ in range(60 if is_rice else 22):
        angle, side = (random.randrange(-45, 46, 9), 170) if is_rice else (random.randrange(-90, 91, 30), 110)
        straw = random.choice((colour, "#f7dc78", "#a9b540"))
        shoot = blade(angle, straw, 0.07) if is_rice else leaf(angle, "#27701f", "#86c43e", 0.62)
        left = 120 - side // 2 - round(angle * 0.65) + random.randint(-22, 22) * is_rice
        plant.alpha_composite(shoot.resize((side, side)), (left, random.randint(20, 230 - side)))
    for _ in range(6 * has_fruit):
        place = random.randint(40, 160), random.randint(70, 180)
        plant.alpha_composite(fruit.whole(fruit.TOMATO, 16).resize((40, 40)), place)
    return plant


def field(name: str, colour: str) -> Picture:
    """A red crop is tomatoes, and a golden one rice."""
    red, green, _ = plain(colour, 1).tobytes()
    is_rice = green < red < green * 1.5
    plant = _plant(colour, is_rice=is_rice, has_fruit=red >= green * 1.5)
    scene = Scene(_valley("#7c7420", colour) if is_rice else _valley("#3a2514", "#96703f"), name)
    for step in range(18):
        nearness = 0.09 * 1.17**step
        sprite = plant.resize((round(200 * nearness),) * 2)
        for row in range(-round(2.9 / nearness), round(2.9 / nearness) + 1):
            x = 430 + (row * (150 if is_rice else 215) + scene.random.uniform(-12, 12)) * nearness
            scene.put(sprite, x, HORIZON - 18 + 250 * nearness, sprite.width, 0.5 * (step > 9))
    return scene.picture


def _animal(body: str, head: str, *, is_hen: bool) -> Picture:
    animal, coat = Image.new("RGBA", (400, 360)), noise((200, 200), 50, 18 if is_hen else 50)

    def part(colour: str, x: int, y: int, length: int, width: float, angle: int, roughness: float = 0.05) -> None:
        form = Form(oval(width, 1, 0, 2.3), 0.08, 6, roughness, width**2 / 9, flatness=0.2)
        piece = solid(plain(colour, 200), form, coat, angle).resize((length, length))
        animal.alpha_composite(piece, (x - length // 2, y - length // 2))

    for x in (175, 210) if is_hen else (95, 125, 225, 255):
        part("#d9a93c" if is_hen else "#cbbda6", x, 280, 140, 0.06 if is_hen else 0.15, x % 9 - 4)
    if is_hen:
        for angle in (15, 35, 55):
            part("#4a2c18", 112 - angle // 2, 112 + angle // 2, 160, 0.25, angle, 0.2)
        for details in ((body, 190, 195, 230, 0.68, 80, 0.25), (body, 268, 125, 160, 0.42, -15, 0.25)):
            part(*details)
        part("#9c5c24", 175, 195, 150, 0.52, 72, 0.4)
        for x, y in ((272, 52), (286, 46), (300, 52), (306, 108)):
            part(head, x, y, 32, 0.6, 0)
        part("#e9b83c", 320, 84, 38, 0.3, 80)
    else:
        part(body, 175, 185, 290, 0.6, 90, 0.4)
        part(body, 280, 140, 150, 0.6, -35, 0.4)
        part("#eee2d0", 328, 112, 112, 0.56, 48)
        part("#d9bca6", 288, 112, 66, 0.36, -35)
        part(head, 362, 140, 14, 0.7, 48)
    part("#1a120c", *((294, 76) if is_hen else (328, 98)), 11, 0.9, 0)
    return animal


def meadow(name: str, body: str, head: str, size: int) -> Picture:
    """Small animals are hens."""
    scene, animal = Scene(_valley("#35701c", "#b1cf55"), name), _animal(body, head, is_hen=size < 32)
    for x, y in ((330, 215), (520, 222), (130, 240), (680, 275), (215, 335), (480, 355)):
        width = (y - 170) * 1.35
        scene.shadow(x, y + width * 0.4, width * 1.1, width * 0.22, 0.6)
        scene.put(animal.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if x > 400 else animal, x, y, width, 0)
    return scene.picture


def emblem() -> Picture:
    picture = Image.new("RGB", (1024, 1024), "#eef7e4")
    draw = ImageDraw.Draw(picture)
    draw.circle((1000, 1230), 720, "#74b85c")
    draw.circle((30, 1330), 820, "#2a703d")
    rise = [(step / 30, sin(step / 30 * 3.1416)) for step in range(31)]
    for side, colour in ((-1, "#2f8a44"), (1, "#5cb04c")):
        edge = [(470 + 200 * up + side * 135 * out, 610 - 450 * up + side * 60 * out) for up, out in rise]
        draw.polygon(edge, colour)
    draw.line((470, 610, 620, 272), "#eef7e4", 14)
    mask = Image.new("L", picture.size)
    ImageDraw.Draw(mask).circle((512, 512), 508, 255)
    picture.putalpha(mask)
    return picture.reduce(4)
