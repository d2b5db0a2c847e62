from django.core.files.storage import default_storage
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.binding import keep_evidence
from apps.attachments.evidence.models import Evidence
from apps.attachments.uploads import Upload
from apps.core import errors
from apps.core.commands import SIGNED_IN, SYSTEM, Context, command
from apps.core.errors import BusinessError
from apps.core.scopes.filter import scoped
from apps.core.scopes.grants import ALL, SCOPE_ROOTS

MAX_WAITING = 100


@command("EVIDENCE_UPLOAD", label=_("Upload a photo or video"), perm=SIGNED_IN)
def upload_evidence(ctx: Context, *, file: Upload, scope_object_type: str, scope_object_id: int) -> Evidence:
    if ctx.user.is_buyer:
        raise errors.forbidden()
    if scope_object_type == ALL or scope_object_type not in SCOPE_ROOTS:
        kinds = ", ".join(name for name in SCOPE_ROOTS if name != ALL)
        raise errors.invalid(_("scope_object_type must be one of: %(kinds)s.") % {"kinds": kinds})
    about = scoped(ctx.user, SCOPE_ROOTS[scope_object_type]._default_manager.filter(pk=scope_object_id)).first()
    if about is None:
        raise errors.not_found()
    if Evidence.objects.filter(service=ctx.user, status=Evidence.Status.TEMPORARY).count() >= MAX_WAITING:
        message = _("%(limit)s of your uploads belong to no record yet. Submit or discard drafts first.")
        raise BusinessError("TOO_MANY_UPLOADS", message % {"limit": MAX_WAITING}, status=429)
    return keep_evidence(ctx, file, about)


@command("EVIDENCE_DISCARD", label=_("Discard an upload"), perm=SIGNED_IN)
def discard_evidence(ctx: Context, *, evidence_id: int) -> Evidence:
    for evidence in ctx.lock(Evidence.objects.filter(pk=evidence_id, service=ctx.user)):
        evidence.discard(ctx)
        default_storage.delete(evidence.storage_path)
        return evidence
    raise errors.not_found()


@command("SYS_EVIDENCE_EXPIRE", label=_("Clean up unused uploads"), perm=SYSTEM, states=Evidence.expire.sources)
def expire_evidence(ctx: Context, evidence: Evidence) -> None:
    evidence.expire(ctx)
    default_storage.delete(evidence.storage_path)
