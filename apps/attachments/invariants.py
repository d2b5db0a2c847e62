from django.core.files.storage import default_storage

from apps.attachments.models import Attachment
from apps.core.invariants import Problems, compare, invariant, walk


@invariant
def attachments_have_their_files() -> Problems:
    for attachment in walk(Attachment.objects.all()):
        if default_storage.exists(attachment.path):
            yield from compare(attachment, size=default_storage.size(attachment.path))
        else:
            yield attachment, f"{attachment.path} is missing from the uploads folder"
