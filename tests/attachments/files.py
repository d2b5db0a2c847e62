from functools import cache
from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import ExifTags, Image

from apps.attachments.uploads import read_upload


def encoded(kind="JPEG", colour="red", size=(40, 20), mode="RGB", **options):
    content = BytesIO()
    Image.new(mode, size, colour).save(content, kind, **options)
    return content.getvalue()


def located_portrait():
    """As a phone saves it: on its side, with a note to turn it, and where it was taken."""
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = 6
    exif[ExifTags.IFD.GPSInfo] = {ExifTags.GPS.GPSLatitude: (30.0, 22.0, 48.0)}
    return encoded(exif=exif)


def box(kind, content):
    return (8 + len(content)).to_bytes(4) + kind + content


def video(brand=b"isom", frames=b"frames"):
    position = box(b"udta", box(b"\xa9xyz", b"+30.3800+120.1000/"))
    return box(b"ftyp", brand + bytes(4)) + box(b"moov", position) + box(b"mdat", frames)


HEIC = box(b"ftyp", b"heic\0\0\0\0mif1heic") + box(b"meta", bytes(40)) + box(b"mdat", bytes(40))


def posted(content=None, name="photo.jpg"):
    return SimpleUploadedFile(name, encoded() if content is None else content, "image/jpeg")


@cache
def upload(kind="JPEG", colour="red"):
    return read_upload(posted(encoded(kind, colour)), allow_pdf=True)


# 8,000 by 8,000 transparent pixels.
BLANK_WEBP = bytes.fromhex("524946461a000000574542505650384c0d0000002f3fdfcf17071011118888fe0700")
