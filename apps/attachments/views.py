from django.core.files import File
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.views.decorators.http import require_safe

from apps.attachments.models import Attachment
from apps.attachments.sizes import sized_response
from apps.attachments.uploads import CONTENT_TYPES
from apps.core.shared_replies import shared

# A stored name is never used again.
FOR_GOOD = "public, max-age=31536000, immutable"


def open_stored(path: str) -> File:
    try:
        return default_storage.open(path)
    except FileNotFoundError:
        raise Http404 from None


def file_response(attachment: Attachment) -> FileResponse:
    """For a private file, the caller has checked that this person may see the record that it belongs to."""
    return FileResponse(
        open_stored(attachment.path),
        content_type=CONTENT_TYPES[attachment.extension],
        # A PDF is kept as it came, so it never opens as a page of this site.
        as_attachment=attachment.extension == "pdf",
        filename=attachment.stored_name if attachment.is_public else attachment.name,
        headers={"Cache-Control": FOR_GOOD if attachment.is_public else "private, no-store"},
    )


@require_safe
def image(request: HttpRequest, name: str) -> HttpResponseBase:
    picture = get_object_or_404(Attachment, stored_name=name, is_public=True)
    if "w" not in request.GET:
        return file_response(picture)
    return shared(sized_response(request, picture.path, cache=FOR_GOOD), by_query=True)
