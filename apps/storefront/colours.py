"""The shop's colours, all from the one that its owner chose."""

from PIL import ImageColor

Rgb = tuple[int, ...]
WHITE, BLACK = (255, 255, 255), (0, 0, 0)
# WCAG's least for text.
READABLE = 4.5


def _mixed(colour: Rgb, other: Rgb, part: float) -> Rgb:
    return tuple(round(own + (theirs - own) * part) for own, theirs in zip(colour, other, strict=True))


def contrast_with_white(colour: Rgb) -> float:
    linear = [c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in (value / 255 for value in colour)]
    return 1.05 / (0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05)


def palette(chosen: str) -> dict[str, str]:
    """By CSS variable. A light colour is darkened until white text can be read on it."""
    colour: Rgb = ImageColor.getrgb(chosen)
    brand = colour
    while contrast_with_white(brand) < READABLE:
        brand = _mixed(brand, BLACK, 0.04)
    shades = {
        "brand": brand,
        "deep": _mixed(brand, BLACK, 0.3),
        "soft": _mixed(colour, WHITE, 0.6),
        "pale": _mixed(colour, WHITE, 0.9),
    }
    return {name: f"#{bytes(shade).hex()}" for name, shade in shades.items()}
