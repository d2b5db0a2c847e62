"""The files that operations read and make. They hold people's data, so they and their links do not last."""

from collections.abc import Callable
from datetime import timedelta
from typing import Any

from django.apps import apps
from django.contrib.auth import get_user_model
from django.core import signing
from django.core.files import File
from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.operations.models import Operation
from apps.core.views import refusal

KEPT = timedelta(days=7)
LINK_LIFE = timedelta(minutes=5)
SALT = "operation-result"
# Filled by the attachments app. "keep" gives a new attachment's id, and "discard" takes one.
STORE: dict[str, Callable[..., Any]] = {}


def keep(ctx: Context, name: str, content: bytes) -> int:
    return STORE["keep"](ctx, name, content)


def _attachment(pk: int | None) -> Any:
    return apps.get_model("attachments", "Attachment").objects.get(pk=pk)


def open_file(pk: int | None) -> File:
    return default_storage.open(_attachment(pk).path)


def discard_files(ctx: Context, operation: Operation) -> None:
    # An import reads its preview's file, and the preview discards it.
    own_source = None if operation.operation_type == Operation.Type.IMPORT else operation.source_file_id
    for pk in filter(None, (own_source, operation.result_file_id)):
        STORE["discard"](pk)
    gone: dict[str, Any] = {"source_file_id": None, "result_file_id": None, "files_expire_at": None}
    if operation.source_file_id:  # What an import shows came from its file.
        gone["findings"] = []
    Operation.objects.filter(pk=operation.pk).update(**gone)


def result_link(operation: Operation, user: Any) -> str | None:
    """Only for whoever asked, since the file shows what they may see. What the system asked for is anyone's."""
    if not operation.result_file_id or operation.requested_by_id not in (None, user.pk):
        return None
    return reverse("operation-result", args=[signing.dumps([operation.pk, user.pk], salt=SALT)])


@require_safe
def result_file(request: HttpRequest, token: str) -> HttpResponse | FileResponse:
    try:
        pk, user_id = signing.loads(token, salt=SALT, max_age=LINK_LIFE)
    except signing.SignatureExpired:
        message = _("This link has expired. Open the operation again for a new one.")
        return refusal(request, BusinessError("LINK_EXPIRED", message, status=410))
    except signing.BadSignature:
        raise Http404 from None
    file_id = Operation.objects.get(pk=pk).result_file_id
    if not file_id or not get_user_model().objects.filter(pk=user_id, is_active=True).exists():
        raise Http404
    headers = {"Cache-Control": "private, no-store"}
    return FileResponse(open_file(file_id), as_attachment=True, filename=_attachment(file_id).name, headers=headers)
