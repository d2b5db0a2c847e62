from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from apps.attachments.uploads import read_upload


def encoded(kind="JPEG", colour="red", size=(40, 20), mode="RGB", **options):
    content = BytesIO()
    Image.new(mode, size, colour).save(content, kind, **options)
    return content.getvalue()


def posted(content=None, name="photo.jpg"):
    return SimpleUploadedFile(name, encoded() if content is None else content, "image/jpeg")


def upload(kind="JPEG", colour="red"):
    return read_upload(posted(encoded(kind, colour)), allow_pdf=True)
