"""Ways to set goods out, in a square of 600."""

from collections.abc import Callable

from apps.demo.drawing.fruit import Fruit, half, whole
from apps.demo.drawing.light import SQUARE, Form, oval, solid
from apps.demo.drawing.plants import blade, leaf
from apps.demo.drawing.scene import Scene
from apps.demo.drawing.textures import Picture, noise, tint
from apps.demo.drawing.vessels import board, dish, glass, grains, heap

# The height and the number of pieces of each row, from the back.
BIG_HEAP = ((175, 2), (255, 3), (335, 2))
SMALL_HEAP = ((195, 3), (232, 4), (280, 5), (340, 4))


def _leaves(scene: Scene, fruit: Fruit, *places: tuple[int, int, int]) -> None:
    for x, y, angle in places if "leafless" not in fruit.marks else ():
        scene.put(leaf(angle), x, y, 190)


def on_board(scene: Scene, fruit: Fruit) -> None:
    scene.put(board(), 300, 420, 590)
    _leaves(scene, fruit, (95, 235, 50), (510, 215, -50))
    for x, y, size in ((400, 250, 270), (205, 275, 290)):
        scene.stand(whole(fruit, scene.angle()), x, y, size)
    _leaves(scene, fruit, (270, 160, -70), (110, 480, 110))
    scene.stand(half(fruit, -12), 450, 410, 230)
    scene.stand(half(fruit, 16), 262, 445, 240)


def in_dish(scene: Scene, fruit: Fruit, glaze: str = "", size: int = 195) -> None:
    bowl, near = dish(glaze)
    scene.stand(bowl, 300, 335, 520)
    _leaves(scene, fruit, (115, 200, 50), (485, 195, -50))
    for down, count in BIG_HEAP if size > 150 else SMALL_HEAP:
        for column in range(count):
            x = 300 + (column - (count - 1) / 2) * (size * 0.72 if size > 150 else 88) + scene.random.uniform(-9, 9)
            scene.put(
                whole(fruit, scene.angle() * (1 if size > 150 else 2)),
                x,
                down + scene.random.uniform(-12, 12),
                size,
                0.65,
            )
    scene.put(near, 300, 335, 520, 0)
    _leaves(scene, fruit, (290, 545, 110))
    scene.stand(half(fruit, 16), 125, 490, size * 1.05)
    scene.stand(half(fruit, -12), 470, 500, size)


def piled(scene: Scene, fruit: Fruit) -> None:
    """Filling the frame, as on a market stall."""
    scene.shadow(300, 300, 900, 900, 0.9)
    for row in range(4):
        for column in range(4 - row % 2):
            x, y = 30 + column * 180 + row % 2 * 90, 50 + row * 165
            scene.put(whole(fruit, scene.angle()), x, y + scene.random.uniform(-22, 22), 250, 0.7)
        if row == 1:
            scene.defocus(3, 0.55)
    _leaves(scene, fruit, (150, 245, 50), (470, 440, -70))
    scene.put(half(fruit, 16), 305, 325, 310, 0.8)


def grain(scene: Scene, colour: str, length: int, width: float, glaze: str) -> None:
    bowl, near = dish(glaze)
    for _ in range(min(300, 3500 // length)):
        kernel = scene.random.choice(grains(colour, length, width))
        scene.put(kernel, scene.random.gauss(210, 75), scene.random.gauss(535, 20), length, 0)
    scene.stand(bowl, 310, 305, 520)
    scene.put(heap(colour, length, width), 310, 305, 520, 0)
    scene.put(near, 310, 305, 520, 0)


def tea(scene: Scene) -> None:
    bowl, near = dish("")
    scene.stand(bowl, 260, 250, 490)
    for number in range(330):
        x, y = scene.random.uniform(-1, 1), scene.random.uniform(-1, 1)
        bud = blade(scene.random.randrange(15, 180, 25), ("#4f8028", "#86b040", "#c2d684")[number % 3], 0.16)
        scene.put(bud, 260 + x * 195, 195 + y * 92 * (1 - x * x) ** 0.5, 88, 0)
    scene.put(near, 260, 250, 490, 0)
    cup, cup_near = dish("#f6f8f0")
    scene.stand(cup, 420, 465, 280)
    brew = solid(tint(noise(SQUARE, 2), "#c9b534", "#f0e07a"), Form(lumps=0, gloss=0.3, flatness=2))
    scene.put(brew.resize((300, 120)), 420, 448, 262, 0)
    scene.put(cup_near, 420, 465, 280, 0)
    scene.put(leaf(50), 120, 500, 170)
    scene.put(leaf(-70), 215, 535, 130)


def bottled(scene: Scene, dark: str, light: str, word: str, beside: Fruit | None = None, size: int = 110) -> None:
    scene.put(board(), 300, 500, 540)
    vessel = glass(dark, light, word, is_jar=word == "HONEY")
    scene.stand(vessel, 425, 270, 400)
    scene.defocus(2, 0.95)
    scene.stand(vessel, 255, 285, 560)
    scene.put(leaf(110), 110, 540, 150)
    if beside:
        scene.stand(whole(beside, -38), 490, 470, size)
        scene.stand(half(beside, 16), 405, 520, size)


def laid(scene: Scene, sprite: Callable[[int], Picture], length: int = 500) -> None:
    """Long things, side by side on a board."""
    scene.put(board(), 300, 400, 590)
    for x, y, angle in ((220, 230, -46), (300, 325, -58), (355, 430, -72)):
        scene.put(sprite(angle), x, y, length, 0.6)


def on_branch(scene: Scene, fruit: Fruit) -> None:
    bark = tint(noise(SQUARE, 90, 14), "#3d2814", "#86643c")
    twig = solid(bark, Form(oval(0.028, 1, 0.3, 20), 0.1, lumps=0, bend=0.1), angle=100)
    for x, y, size in ((90, 420, 150), (520, 560, 170), (330, 640, 130)):
        for angle in (50, -70, 110):
            scene.put(leaf(angle), x - angle / 2, y - size / 2, size, 0)
        scene.put(whole(fruit, 16), x, y, size, 0)
    scene.defocus(7)
    scene.put(twig, 300, 140, 760, 0)
    for x in range(20, 640, 62):
        angle = scene.random.choice((50, -50, -70, 110, 160, -150))
        scene.put(leaf(angle), x, 175 - x * 0.17 + (50 if abs(angle) > 90 else -40), 220, 0.25)
    for x, y, size, angle in ((455, 245, 250, 16), (225, 320, 330, -12)):
        scene.put(whole(fruit, angle), x, y, size, 0.25)
    scene.put(leaf(110), 160, 185, 230)
    scene.put(leaf(-150), 335, 205, 190)
