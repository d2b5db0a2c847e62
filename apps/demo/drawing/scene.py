"""A picture that things are put into from the back to the front."""

from random import Random

from PIL import Image, ImageFilter

from apps.demo.drawing.textures import Picture, glow, ramp


class Scene:
    def __init__(self, backdrop: Picture, seed: str, origin: tuple[int, int] = (0, 0), scale: float = 1) -> None:
        self.picture, self.random, self.origin, self.scale = backdrop.copy(), Random(seed), origin, scale

    def _place(self, x: float, y: float, width: float, height: float) -> tuple[tuple[int, int], tuple[int, int]]:
        left, top = self.origin[0] + (x - width / 2) * self.scale, self.origin[1] + (y - height / 2) * self.scale
        return (round(left), round(top)), (max(1, round(width * self.scale)), max(1, round(height * self.scale)))

    def shadow(self, x: float, y: float, width: float, height: float, strength: float = 0.8) -> None:
        corner, size = self._place(x, y, width, height)
        self.picture.paste("#140a04", corner, glow(size).point(lambda level: round(level * strength)))

    def put(self, sprite: Picture, x: float, y: float, width: float, shade: float = 0.5) -> None:
        """Centred on x and y, with a soft shadow on whatever is behind."""
        (left, top), size = self._place(x, y, width, width * sprite.height / sprite.width)
        sprite = sprite.resize(size, Image.Resampling.BILINEAR if size[0] < sprite.width else Image.Resampling.BICUBIC)
        if shade:
            step = max(1, size[0] // 36)
            small = sprite.getchannel("A").reduce(step)
            small = small.crop((-5, -5, small.width + 5, small.height + 5)).filter(ImageFilter.GaussianBlur(2))
            soft = small.point([round(level * shade) for level in range(256)])
            soft = soft.resize((soft.width * step, soft.height * step), Image.Resampling.BILINEAR)
            self.picture.paste("#1c0c04", (left - step * 4, top - step * 3), soft)
        self.picture.paste(sprite, (left, top), sprite)

    def stand(self, sprite: Picture, x: float, y: float, width: float) -> None:
        """Like `put`, for something that rests on the ground."""
        left, _, right, bottom = (edge * width / sprite.width for edge in sprite.getbbox() or (0, 0, 0, 0))
        foot, span = y - width * sprite.height / sprite.width / 2 + bottom, right - left
        self.shadow(x + span * 0.2, foot - span * 0.12, span * 1.6, span * 0.62, 0.6)
        self.shadow(x + span * 0.04, foot - span * 0.05, span * 0.95, span * 0.24, 0.9)
        self.put(sprite, x, y, width, 0.3)

    def defocus(self, radius: float, sharp_from: float = 9) -> None:
        """Blurs what is there so far, down to the fraction `sharp_from` of the height."""
        blurred = self.picture.filter(ImageFilter.BoxBlur(radius))
        self.picture = Image.composite(self.picture, blurred, ramp(blurred.size, sharp_from - 0.35, sharp_from))

    def angle(self) -> int:
        # Few angles, so that the lit sprites are reused.
        return self.random.choice((-38, -12, 16))
