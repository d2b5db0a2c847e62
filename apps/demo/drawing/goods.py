"""Which arrangement, on which surface, shows the goods that a name means."""

from functools import cache, partial

from PIL import Image, ImageChops, ImageOps

from apps.demo.drawing import arrangements as set_out
from apps.demo.drawing import fruit, plants
from apps.demo.drawing.scene import Scene
from apps.demo.drawing.textures import Picture, Size, foliage, glow, ramp, surface, tint

basket, board, pile, laid = set_out.in_dish, set_out.on_board, set_out.piled, set_out.laid
bottled, grain = set_out.bottled, set_out.grain
# The first word that is in a name decides.
GOODS: dict[str, tuple[str, partial[None]]] = {
    "汁": ("birch", partial(bottled, dark="#f59a0c", light="#ffd23c", word="JUICE", beside=fruit.HUYOU, size=170)),
    "山茶油": ("slate", partial(bottled, dark="#a39410", light="#f5e455", word="OIL", beside=fruit.HICKORY)),
    "花生油": ("linen", partial(bottled, dark="#d0820a", light="#ffd84a", word="OIL")),
    "油": ("sage", partial(bottled, dark="#b8860a", light="#ffdc38", word="OIL")),
    "蜂蜜": ("walnut", partial(bottled, dark="#c96a04", light="#ffc224", word="HONEY")),
    "茶": ("slate", partial(set_out.tea)),
    "红心猕猴桃": ("birch", partial(board, fruit=fruit.RED_KIWI)),
    "猕猴桃": ("slate", partial(pile, fruit=fruit.KIWI)),
    "山核桃": ("linen", partial(basket, fruit=fruit.HICKORY, glaze="#3f7f78", size=112)),
    "核桃": ("indigo", partial(basket, fruit=fruit.WALNUT, size=130)),
    "黄桃": ("slate", partial(board, fruit=fruit.YELLOW_PEACH)),
    "桃": ("sage", partial(basket, fruit=fruit.PEACH, glaze="#fbf8f0")),
    "橙": ("walnut", partial(basket, fruit=fruit.ORANGE)),
    "蜜柚": ("sage", partial(board, fruit=fruit.POMELO)),
    "柚": ("indigo", partial(board, fruit=fruit.HUYOU)),
    "柿": ("slate", partial(board, fruit=fruit.PERSIMMON)),
    "梨": ("linen", partial(board, fruit=fruit.PEAR)),
    "番茄": ("walnut", partial(pile, fruit=fruit.TOMATO)),
    "草莓": ("linen", partial(basket, fruit=fruit.STRAWBERRY, glaze="#fbf8f0", size=145)),
    "杨梅": ("birch", partial(basket, fruit=fruit.BAYBERRY, glaze="#a9d3c4", size=110)),
    "灰枣": ("oak", partial(basket, fruit=fruit.JUJUBE, glaze="#fbf8f0", size=130)),
    "枣": ("linen", partial(basket, fruit=fruit.JUJUBE, size=145)),
    "蛋": ("sage", partial(basket, fruit=fruit.EGG, size=150)),
    "薯": ("linen", partial(laid, sprite=partial(fruit.whole, fruit.SWEET_POTATO), length=420)),
    "菜": ("slate", partial(laid, sprite=lambda angle: plants.pak_choi().rotate(angle, Image.Resampling.BICUBIC))),
    "玉米": ("indigo", partial(laid, sprite=plants.cob)),
    "挂面": ("slate", partial(laid, sprite=plants.noodles)),
    "面": ("indigo", partial(grain, colour="#fffdf6", length=4, width=1, glaze="#a06a3c")),
    "豆": ("linen", partial(grain, colour="#962626", length=24, width=0.7, glaze="#fbf8f0")),
    "小米": ("slate", partial(grain, colour="#ffd042", length=8, width=1, glaze="#a86c38")),
    "米": ("oak", partial(grain, colour="#fffdf4", length=21, width=0.36, glaze="#3c68a4")),
    # Apples, and whatever has no picture of its own.
    "": ("birch", partial(basket, fruit=fruit.APPLE)),
}


def _goods(name: str) -> tuple[str, partial[None]]:
    return next(goods for word, goods in GOODS.items() if word in name)


@cache
def _table(kind: str, size: Size) -> Picture:
    """Blurred with distance. Some tables stand in a garden, the others by a window."""
    scene = Scene(surface(kind, size), kind)
    if kind in ("walnut", "sage"):
        scene.picture.paste(foliage(size), mask=ImageOps.invert(ramp(size, 0.24, 0.28)))
    scene.picture.paste("#fff6dc", (-450, -400), glow((1100, 900)).point(lambda level: level // 3))
    scene.defocus(5, 0.6)
    return scene.picture


def still_life(name: str, view: int) -> Picture:
    """View 0 is the usual one. The others set the same goods out differently."""
    kind, arrange = _goods(name)
    if view and "fruit" in arrange.keywords:
        arrange = partial((pile, basket, board)[view % 3], fruit=arrange.keywords["fruit"])
    scene = Scene(_table(kind, (600, 600)), f"{name} {view}", (view, 0))  # The shift makes every view differ.
    arrange(scene)
    return scene.picture


def banner(name: str) -> Picture:
    size = (1200, 520)
    backdrop = Image.composite(surface("walnut", size), foliage(size, "#082212", "#4f7d2a"), ramp(size, 0.6, 0.63))
    scene = Scene(backdrop, name, (625, -20), 0.9)
    scene.defocus(4, 0.95)
    fade = ramp(size[::-1], 0.75, 0.28).transpose(Image.Transpose.TRANSPOSE)
    scene.picture.paste("#0c2a18", mask=fade.point(lambda level: level * 9 // 10))
    arrange = _goods(name)[1]
    # A pile would cover the half that is kept for text.
    arrange = partial(basket, **arrange.keywords) if arrange.func is pile else arrange
    arrange(scene)
    return scene.picture


def close_up(name: str) -> Picture:
    size, (kind, arrange) = (750, 900), _goods(name)
    hanging = arrange.keywords.get("fruit")
    if hanging and "leafless" not in hanging.marks and hanging is not fruit.STRAWBERRY:
        scene = Scene(foliage(size), name, (0, 40), 1.25)
        set_out.on_branch(scene, hanging)
    else:
        arrange(scene := Scene(_table(kind, size), name, (-15, 70), 1.3))
    return ImageChops.screen(scene.picture, tint(glow((1500, 1400)).crop((750, 600, 1500, 1500)), "black", "#3c3014"))
