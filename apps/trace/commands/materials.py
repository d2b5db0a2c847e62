from datetime import datetime

from django.utils.translation import gettext_lazy as _

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.catalog.commands.materials import require_in_date
from apps.catalog.forms import MaterialForm
from apps.core import errors
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.trace.commands.drafting import EDIT
from apps.trace.models import Archive, ArchiveMaterial


@command(
    "TRACE_MATERIAL_ADD",
    label=_("Add a report or certificate"),
    perm=EDIT,
    form=MaterialForm,
    hint=_("The next version shows it, file included, to anyone."),
)
def add_material(
    ctx: Context,
    archive: Archive,
    *,
    material_type: str,
    material_no: str,
    issuer: str,
    file: Upload,
    effective_at: datetime,
    expire_at: datetime | None = None,
) -> None:
    paper = {"material_type": material_type, "material_no": material_no, "expire_at": expire_at}
    material = ArchiveMaterial(
        archive=archive, issuer=issuer, effective_at=effective_at, content_hash=file.sha256, **paper
    )
    require_in_date(ctx, material)
    if archive.materials.filter(status=ArchiveMaterial.Status.EFFECTIVE, **paper).exists():
        raise BusinessError("DUPLICATE_MATERIAL", _("%(material)s was already submitted.") % {"material": material})
    material.attachment = Attachment.keep(ctx, file, merchant_id=None, public=False)
    material.save()


@command(
    "TRACE_MATERIAL_VOID",
    label=_("Void"),
    perm=EDIT,
    form=ReasonForm,
    hint=_("It leaves the public page at once."),
    states=ArchiveMaterial.void.sources,
    parents=("archive",),
    danger=True,
)
def void_material(ctx: Context, material: ArchiveMaterial, *, reason: str) -> None:
    material.void(ctx)
    material.archive.store(ctx)  # Its version is part of the page's cache key.


@command(
    "SYS_TRACE_MATERIAL_REMIND",
    label=_("Remind of a material's expiry"),
    perm=SYSTEM,
    states=ArchiveMaterial.expire.sources,
)
def remind_of_expiry(ctx: Context, material: ArchiveMaterial) -> None:
    material.reminded_at = ctx.now
    material.store(ctx)
    ctx.emit("trace_material.expiring", material)


@command("SYS_TRACE_MATERIAL_EXPIRE", label=_("Expire a material"), perm=SYSTEM, states=ArchiveMaterial.expire.sources)
def expire_material(ctx: Context, material: ArchiveMaterial) -> None:
    if not material.has_run_out(ctx.now):
        raise errors.illegal_state(material)
    material.expire(ctx)
