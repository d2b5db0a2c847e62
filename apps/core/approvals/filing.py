"""Keeps a command's request until a second person has seen it."""

import hashlib
import json
from collections.abc import Mapping
from dataclasses import replace
from datetime import datetime
from decimal import Decimal
from typing import TYPE_CHECKING, Any

from django.apps import apps
from django.conf import settings
from django.db import IntegrityError, models, transaction
from django.utils import translation
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from apps.core.approvals.models import Approval
from apps.core.errors import BusinessError
from apps.core.history.audit import write_audit

if TYPE_CHECKING:
    from apps.core.commands.context import Context

REQUESTED = "APPROVAL_REQUEST"


class AwaitingApproval(BusinessError):  # noqa: N818
    """Not done, but not refused either: the request is in the reviewers' queue."""

    def __init__(self, approval: Approval) -> None:
        message = _("Nothing is changed yet: a second person must confirm request %(number)s.") % {"number": approval}
        super().__init__("AWAITING_APPROVAL", message, status=202, details={"approval_no": approval.approval_no})
        self.approval = approval


def concern(domain: str, text: StrOrPromise, values: Mapping[str, object]) -> dict[str, Any]:
    """The same for maker and reviewer, whatever their languages. `text` must be lazy."""
    with translation.override(settings.LANGUAGE_CODE):
        worded = {name: str(value) for name, value in values.items()}
    with translation.override(None):
        return {"domain": str(domain), "text": str(text), "values": worded}


def pack(value: Any) -> Any:
    """A command's inputs as JSON. Files and passwords never wait for a second person."""
    if isinstance(value, models.Model):
        return {"row": [value._meta.label_lower, value.pk]}
    if isinstance(value, Decimal):
        return {"decimal": str(value)}
    if isinstance(value, datetime):
        return {"moment": value.isoformat()}
    if isinstance(value, Mapping):
        return {"pairs": [[key, pack(inner)] for key, inner in value.items()]}
    if isinstance(value, list | tuple | models.QuerySet):
        return [pack(inner) for inner in value]
    assert value is None or isinstance(value, str | int), f"{type(value).__name__} cannot wait for a second person"
    return value


def unpack(value: Any) -> Any:
    match value:
        case {"row": [label, pk]}:
            return apps.get_model(label)._base_manager.get(pk=pk)
        case {"decimal": text}:
            return Decimal(text)
        case {"moment": text}:
            return datetime.fromisoformat(text)
        case {"pairs": pairs}:
            return {key: unpack(inner) for key, inner in pairs}
        case list():
            return [unpack(inner) for inner in value]
    return value


def file_request(
    ctx: "Context", code: str, target: models.Model | None, inputs: Mapping[str, Any], concerns: list[dict[str, Any]]
) -> Approval:
    """Sending the same request again gives the one that is there."""
    own = Approval.objects.filter(requested_by=ctx.user, operation_code=code)
    if ctx.request_id and (earlier := own.filter(request_id=ctx.request_id).first()):
        return earlier
    packed = pack(inputs)
    label, pk = (target._meta.label_lower, target.pk) if target else ("", None)
    approval = Approval(
        operation_code=code,
        target_type=label,
        target_id=pk,
        inputs=packed,
        concerns=concerns,
        domain=concerns[0]["domain"],
        reason=ctx.reason,
        request_id=ctx.request_id,
        live_key=hashlib.sha256(json.dumps([code, label, pk or packed]).encode()).hexdigest(),
        requested_by=ctx.user,
    )
    try:
        with transaction.atomic():
            approval.save()
    except IntegrityError:
        waiting = Approval.objects.filter(live_key=approval.live_key).first()
        if waiting and (waiting.requested_by_id, waiting.inputs, waiting.concerns) == (ctx.user.pk, packed, concerns):
            return waiting
        message = _(
            "Request %(number)s for this already awaits a second person. It must be decided or withdrawn first."
        )
        raise BusinessError("APPROVAL_PENDING", message % {"number": waiting or ""}) from None
    ctx.note_inserted(approval)
    asking = replace(ctx, operation=REQUESTED)
    write_audit(asking, approval, {}, {})
    asking.flush()
    ctx.emit("approval.requested", approval)
    return approval
