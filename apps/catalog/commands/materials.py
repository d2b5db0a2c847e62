from datetime import datetime
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.catalog.commands.profiles import EDIT, REVIEW, record_review
from apps.catalog.forms import MaterialForm
from apps.catalog.models import Material, Product
from apps.core import errors
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError


def require_in_date(ctx: Context, material: Any) -> None:
    """For the material of a product, a supply or a trace archive."""
    if material.expire_at and material.expire_at <= material.effective_at:
        raise errors.invalid(_("The last day of validity is before the first."))
    if material.expire_at and material.expire_at <= ctx.now:
        raise BusinessError("MATERIAL_EXPIRED", _("%(material)s has already expired.") % {"material": material})


@command("PRODUCT_MATERIAL_SUBMIT", label=_("Submit a material"), perm=EDIT, form=MaterialForm)
def submit_material(
    ctx: Context,
    product: Product,
    *,
    material_type: str,
    material_no: str,
    issuer: str,
    file: Upload,
    effective_at: datetime,
    expire_at: datetime | None = None,
) -> Material:
    material = Material(
        product=product,
        material_type=material_type,
        material_no=material_no,
        issuer=issuer,
        effective_at=effective_at,
        expire_at=expire_at,
        submitted_by=ctx.user,
        submitted_at=ctx.now,
    )
    require_in_date(ctx, material)
    # A renewed licence keeps its number, but not its dates.
    same = product.materials.filter(material_type=material_type, material_no=material_no, expire_at=expire_at)
    if same.filter(status__in=Material.LIVE).exists():
        raise BusinessError("DUPLICATE_MATERIAL", _("%(material)s was already submitted.") % {"material": material})
    material.attachment = Attachment.keep(ctx, file, merchant_id=product.merchant_id, public=False)
    material.save()
    return material


@command(
    "PRODUCT_MATERIAL_APPROVE",
    label=_("Approve"),
    perm=REVIEW,
    form=RemarkForm,
    states=Material.approve.sources,
    in_bulk=True,
    usual=True,
)
def approve_material(ctx: Context, material: Material, *, remark: str = "") -> None:
    require_in_date(ctx, material)
    record_review(ctx, material)
    material.approve(ctx)
    ctx.emit("material.approved", material)


@command(
    "PRODUCT_MATERIAL_REJECT",
    label=_("Reject"),
    perm=REVIEW,
    form=ReasonForm,
    states=Material.reject.sources,
    danger=True,
    rare=False,
)
def reject_material(ctx: Context, material: Material, *, reason: str) -> None:
    record_review(ctx, material)
    material.reject(ctx)
    ctx.emit("material.rejected", material)


@command(
    "PRODUCT_MATERIAL_VOID", label=_("Void"), perm=EDIT, form=ReasonForm, states=Material.void.sources, danger=True
)
def void_material(ctx: Context, material: Material, *, reason: str) -> None:
    material.void(ctx)


@command(
    "SYS_MATERIAL_REMIND", label=_("Remind of a material's expiry"), perm=SYSTEM, states=[Material.Status.APPROVED]
)
def remind_of_expiry(ctx: Context, material: Material) -> None:
    material.reminded_at = ctx.now
    material.store(ctx)
    ctx.emit("material.expiring", material)


@command("SYS_MATERIAL_EXPIRE", label=_("Expire a material"), perm=SYSTEM, states=Material.expire.sources)
def expire_material(ctx: Context, material: Material) -> None:
    if not material.has_run_out(ctx.now):
        raise errors.illegal_state(material)
    material.expire(ctx)
    ctx.emit("material.expired", material)
