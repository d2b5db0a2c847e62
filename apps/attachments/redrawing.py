"""Redraws a picture. It runs `confined`, so it imports nothing of the project."""

import warnings
from collections.abc import Iterator
from io import BytesIO
from math import ceil

from PIL import ExifTags, Image, ImageOps, UnidentifiedImageError, WebPImagePlugin

MAX_MEGAPIXELS = 64
# Every kind of picture has room up to here. WebP needs the most.
SAFE_MEGAPIXELS = 6
LONGEST_SIDE = 2400
# A description is often one long strip. It may be longer, so that it stays wide enough to be read.
STRIP_WIDTH, STRIP_LENGTH = 800, 15_000
FORMATS = ("JPEG", "PNG", WebPImagePlugin.WebPImageFile.format)
STRIP_ROWS = 100
# How far the filter reads on each side, in pixels of the result.
FILTER_REACH = 2


def redraw(content: bytes) -> Iterator[tuple[str, bytes]]:
    """Yields the extension and the new content, or the name of a fault and nothing."""
    # These decoders report a lack of memory as they report damage. WebP's fails before it has told the size.
    may_lack_memory = content[8:12] == b"WEBP" and 8 + int.from_bytes(content[4:8], "little") <= len(content)
    try:
        with warnings.catch_warnings(action="ignore"), Image.open(BytesIO(content), formats=FORMATS) as source:
            pixels = source.width * source.height
            if pixels > MAX_MEGAPIXELS * 10**6:
                raise Image.DecompressionBombError
            may_lack_memory = pixels > SAFE_MEGAPIXELS * 10**6 and (may_lack_memory or "progressive" in source.info)
            picture, lossless = _scaled(source), source.format == "PNG"
            orientation = source.getexif().get(ExifTags.Base.Orientation, 1)
            source.close()
        yield _encoded(picture, orientation, lossless=lossless or picture.mode == "RGBA")
    except UnidentifiedImageError:
        yield "unknown", b""
    except Image.DecompressionBombError:
        yield "too_large", b""
    except (OSError, SyntaxError, ValueError) as error:
        if may_lack_memory and "truncated" not in str(error):
            raise MemoryError from error
        yield "damaged", b""


def _scaled(source: Image.Image) -> Image.Image:
    """Strip by strip, because converting or scaling the whole would copy it."""
    as_strip = min(STRIP_WIDTH / source.width, STRIP_LENGTH / source.height)
    scale = min(1, max(LONGEST_SIDE / max(source.size), as_strip))
    width, height = (max(1, round(side * scale)) for side in source.size)
    source.draft(None, (width, height))
    source.load()
    picture = Image.new("RGBA" if source.has_transparency_data else "RGB", (width, height))
    step = source.height / height
    for top in range(0, height, STRIP_ROWS):
        bottom = min(top + STRIP_ROWS, height)
        first = max(0, int((top - FILTER_REACH) * step))
        strip = source.crop((0, first, source.width, min(source.height, ceil((bottom + FILTER_REACH) * step))))
        if strip.mode == "I;16":
            strip = strip.point(lambda shade: shade / 256)  # Converting alone would clip a 16-bit scan to white.
        box = (0, top * step - first, strip.width, min(strip.height, bottom * step - first))
        picture.paste(strip.convert(picture.mode).resize((width, bottom - top), box=box), (0, top))
    return picture


def _encoded(picture: Image.Image, orientation: int, *, lossless: bool) -> tuple[str, bytes]:
    """Only the pixels survive, upright: no location, no camera data and nothing appended."""
    picture.getexif()[ExifTags.Base.Orientation] = orientation
    ImageOps.exif_transpose(picture, in_place=True)
    output = BytesIO()
    picture.save(output, "PNG" if lossless else "JPEG", quality=88)
    return "png" if lossless else "jpg", output.getvalue()
