import struct
import zlib
from io import BytesIO

import pytest
from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.test import Client
from PIL import ExifTags, Image, ImageChops, PngImagePlugin

from apps.attachments.models import Attachment
from apps.attachments.uploads import read_upload
from apps.core.commands import Context
from tests.attachments.files import BLANK_WEBP, encoded, posted, upload
from tests.helpers import findings


def opened(content, **options):
    return Image.open(BytesIO(read_upload(posted(content), **options).content))


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
def test_a_portrait_photo_comes_out_upright_and_without_its_location(kind):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation], exif[ExifTags.Base.Make] = 6, "SECRET"
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (30.0, 22.0, 48.0)}
    text = PngImagePlugin.PngInfo()
    text.add_text("Comment", "SECRET")
    sideways, content = Image.new("RGB", (40, 20), "blue"), BytesIO()
    sideways.paste("red", (0, 0, 20, 20))
    sideways.save(content, kind, exif=exif, comment="SECRET", xmp=b"SECRET", pnginfo=text)
    assert Image.open(content).getexif().get_ifd(ExifTags.IFD.GPSInfo)

    kept = read_upload(posted(content.getvalue() + b"SECRET")).content
    picture = Image.open(BytesIO(kept))
    assert picture.size == (20, 40)
    assert picture.getpixel((10, 5))[0] > 200 > picture.getpixel((10, 35))[0]
    assert not picture.getexif()
    assert b"SECRET" not in kept


def test_the_content_decides_the_type():
    assert read_upload(posted(encoded("PNG"), "报告\t1.html")).name == "报告1.png"
    assert read_upload(posted(encoded("PDF"), "scan.jpg"), allow_pdf=True).name == "scan.pdf"


@pytest.mark.parametrize(
    ("content", "pixel"),
    [
        (encoded("PNG", (255, 0, 0, 0), mode="RGBA"), (255, 0, 0, 0)),
        (encoded("WEBP", (255, 0, 0, 128), mode="RGBA", lossless=True), (255, 0, 0, 128)),
        (encoded("PNG", "red", mode="P"), (255, 0, 0)),
        (encoded("PNG", 32768, mode="I;16"), (128, 128, 128)),
        (encoded("JPEG", (0, 0, 0, 0), mode="CMYK"), (255, 255, 255)),
    ],
    ids=["transparent", "webp", "palette", "16-bit", "cmyk"],
)
def test_other_colour_modes_keep_their_look(content, pixel):
    assert opened(content).getpixel((5, 5)) == pixel


def test_a_large_photo_is_scaled_down():
    assert opened(encoded(size=(6000, 300))).size == (2400, 120)


def test_scaling_in_strips_leaves_no_seam():
    source, content = Image.effect_noise((30, 19_375), 80), BytesIO()
    source.save(content, "PNG")
    difference = ImageChops.difference(opened(content.getvalue()).convert("L"), source.resize((23, 15_000)))
    assert difference.getextrema()[1] <= 1


def claiming(width, height):
    content = encoded("PNG")
    header = b"IHDR" + struct.pack(">II", width, height) + content[24:29]
    return content[:12] + header + struct.pack(">I", zlib.crc32(header)) + content[33:]


REFUSED = {
    "html": (b"<html><p>hello</p></html>", "not a JPEG"),
    "svg": (b'<svg xmlns="http://www.w3.org/2000/svg"/>', "not a JPEG"),
    "heic": (b"\0\0\0\x18ftypheic\0\0\0\0mif1heic", "HEIC"),
    "tiff": (encoded("TIFF"), "not a JPEG"),
    "pdf as a picture": (encoded("PDF"), "not a JPEG"),
    "cut off": (encoded(size=(400, 400))[:-500], "damaged"),
    "too heavy": (encoded() + bytes(10 * 1024 * 1024), "at most 10 MB"),
    "too wide": (claiming(9000, 8000), "64 megapixels"),
    "too heavy to decode": (claiming(8000, 8000), "too much memory"),
    "a WebP of 64 megapixels": (BLANK_WEBP, "too much memory"),
    "half a WebP": (encoded("WEBP")[:-10], "damaged"),
    "far too wide": (claiming(60000, 60000), "64 megapixels"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_anything_else_is_refused_with_the_cause(case):
    content, cause = REFUSED[case]
    with pytest.raises(ValidationError) as caught:
        read_upload(posted(content))
    assert cause in caught.value.messages[0]


def test_half_a_pdf_is_refused():
    with pytest.raises(ValidationError, match="damaged"):
        read_upload(posted(encoded("PDF")[:200]), allow_pdf=True)


def kept(public):
    return Attachment.keep(Context(), upload(), merchant_id=None, public=public)


def test_only_public_files_are_served_to_anyone(db):
    reply = Client().get(kept(public=True).address)
    assert (reply["Content-Type"], reply["X-Content-Type-Options"]) == ("image/jpeg", "nosniff")
    assert reply.getvalue() == upload().content
    assert Client().get(kept(public=False).address).status_code == 404


def test_verify_names_a_file_that_was_lost_or_cut(db):
    lost, cut = kept(public=True), kept(public=True)
    assert findings() == {}
    default_storage.delete(lost.path)
    with default_storage.open(cut.path, "wb") as file:
        file.write(b"x")
    first, second = findings()["attachments_have_their_files"]
    assert f"#{lost.pk} " in first
    assert f"#{cut.pk} " in second
    assert Client().get(lost.address).status_code == 404
