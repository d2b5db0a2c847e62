from datetime import datetime
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.catalog import licences
from apps.catalog.commands.profiles import EDIT, REVIEW, record_review
from apps.catalog.forms import MaterialForm
from apps.catalog.models import Material, Product
from apps.core import clock, errors
from apps.core.commands import SYSTEM, Context, command
from apps.core.commands.figures import Typed
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError
from apps.core.records import store_all


def require_in_date(ctx: Context, material: Any) -> None:
    """For the material of a product, a supply or a trace archive."""
    if material.expire_at and material.expire_at <= material.effective_at:
        raise errors.invalid(_("The last day of validity is before the first."))
    if material.expire_at and material.expire_at <= ctx.now:
        raise BusinessError("MATERIAL_EXPIRED", _("%(material)s has already expired.") % {"material": material})


def _lock_goods(ctx: Context, material: Material) -> None:
    if material.material_type == Material.Type.LICENCE:
        licences.lock_goods(ctx, material.product_id)


def _follow(ctx: Context, material: Material) -> None:
    if material.is_required:
        licences.restate(ctx, material.product_id)
        _tell_of_lapse(ctx, material)


def _tell_of_lapse(ctx: Context, material: Material) -> None:
    if material.is_required and Product.objects.filter(pk=material.product_id, licensed_until__lte=ctx.now).exists():
        ctx.emit("licence.lapsed", material)


def _warn_of_lapse(material: Material, typed: Typed) -> str:
    others = Material.in_force(clock.now()).filter(product=material.product_id, is_required=True)
    if not material.is_required or others.exclude(pk=material.pk).exists():
        return ""
    return _("%(product)s has no other valid licence, so it goes off sale at once.") % {"product": material.product}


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
    lock_first=_lock_goods,
    in_bulk=True,
    usual=True,
)
def approve_material(ctx: Context, material: Material, *, remark: str = "") -> None:
    require_in_date(ctx, material)
    record_review(ctx, material)
    material.is_required = material.material_type == Material.Type.LICENCE
    material.approve(ctx)
    _follow(ctx, material)
    ctx.emit("material.approved", material)


@command(
    "PRODUCT_MATERIAL_REJECT",
    label=_("Reject"),
    perm=REVIEW,
    form=ReasonForm,
    figures=_warn_of_lapse,
    states=Material.reject.sources,
    lock_first=_lock_goods,
    danger=True,
    rare=False,
)
def reject_material(ctx: Context, material: Material, *, reason: str) -> None:
    record_review(ctx, material)
    material.reject(ctx)
    _follow(ctx, material)
    ctx.emit("material.rejected", material)


@command(
    "PRODUCT_MATERIAL_VOID",
    label=_("Void"),
    perm=EDIT,
    form=ReasonForm,
    figures=_warn_of_lapse,
    states=Material.void.sources,
    lock_first=_lock_goods,
    danger=True,
)
def void_material(ctx: Context, material: Material, *, reason: str) -> None:
    material.void(ctx)
    _follow(ctx, material)


@command(
    "PRODUCT_LICENCE_WAIVE",
    label=_("It needs no licence"),
    perm=REVIEW,
    form=ReasonForm,
    hint=_("The product is sold without a licence from now on, until another is approved for it."),
    when=lambda product: product.is_unlicensed(clock.now()),
    danger=True,
)
def waive_licence(ctx: Context, product: Product, *, reason: str) -> None:
    if product.category_needs_licence:
        message = _("Goods in “%(category)s” need a licence. If this is not one of them, change its category first.")
        raise BusinessError("LICENCE_REQUIRED", message % {"category": product.category})
    licences.lock_goods(ctx, product.pk)
    required = ctx.lock(product.materials.filter(is_required=True))
    for licence in required:
        licence.is_required = False
    store_all(ctx, required)
    licences.restate(ctx, product.pk)


@command("SYS_PRODUCT_RELICENSE", label=_("Put a product with a renewed licence on sale"), perm=SYSTEM)
def resume_sales(ctx: Context, product: Product) -> None:
    licences.lock_goods(ctx, product.pk)
    licences.restate(ctx, product.pk)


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
    _tell_of_lapse(ctx, material)
