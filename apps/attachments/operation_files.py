from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.core.commands import Context


def keep(ctx: Context, name: str, content: bytes) -> int:
    upload = Upload(name, name.rpartition(".")[2], content)
    return Attachment.keep(ctx, upload, merchant_id=None, public=False).pk
