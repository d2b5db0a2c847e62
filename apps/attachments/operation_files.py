"""Exports and imports. No snapshot points to them, so they alone are ever removed."""

from django.core.files.storage import default_storage

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.core.commands import Context


def keep(ctx: Context, name: str, content: bytes) -> int:
    upload = Upload(name, name.rpartition(".")[2], content)
    return Attachment.keep(ctx, upload, merchant_id=None, public=False).pk


def discard(pk: int) -> None:
    rows = Attachment._base_manager.filter(pk=pk)
    for attachment in rows:
        default_storage.delete(attachment.path)
    rows.delete()
