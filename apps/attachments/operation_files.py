from django.core.files import File
from django.core.files.storage import default_storage

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.core.commands import Context
from apps.core.operations.files import FileStore


class AttachmentStore(FileStore):
    """Exports and imports. No snapshot points to them, so they alone are ever removed."""

    def keep(self, ctx: Context, name: str, content: bytes) -> int:
        upload = Upload(name, name.rpartition(".")[2], content)
        return Attachment.keep(ctx, upload, merchant_id=None, public=False).pk

    def open(self, pk: int) -> File:
        return default_storage.open(Attachment.objects.get(pk=pk).path)

    def name_of(self, pk: int) -> str:
        return Attachment.objects.get(pk=pk).name

    def discard(self, pk: int) -> None:
        rows = Attachment._base_manager.filter(pk=pk)
        for attachment in rows:
            default_storage.delete(attachment.path)
        rows.delete()
