"""The papers of an application. They can change until it is approved, and then stay as they were."""

from datetime import datetime
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.catalog.commands.materials import require_in_date
from apps.catalog.forms import MaterialForm
from apps.catalog.models import Material
from apps.cloud.supply.models import Supply, SupplyMaterial
from apps.cloud.supply.permissions import APPLY
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm, like

MAX_HANDED_IN = 20
UNDECIDED = (Supply.Status.DRAFT, Supply.Status.REJECTED, Supply.Status.PENDING_AUDIT)


class SupplyMaterialForm(MaterialForm):
    material_type = like(SupplyMaterial, "material_type")


@command(
    "CW_SUPPLY_MATERIAL_ADD",
    label=_("Add a material"),
    perm=APPLY,
    form=SupplyMaterialForm,
    hint=_("The product's approved materials are attached by themselves when the application is submitted."),
    states=UNDECIDED,
)
def add_material(
    ctx: Context,
    supply: Supply,
    *,
    file: Upload,
    effective_at: datetime,
    expire_at: datetime | None = None,
    **paper: Any,
) -> SupplyMaterial:
    if supply.materials.filter(status=SupplyMaterial.Status.PENDING_REVIEW).count() >= MAX_HANDED_IN:
        raise errors.invalid(_("An application takes at most %(limit)s materials.") % {"limit": MAX_HANDED_IN})
    material = SupplyMaterial(
        supply=supply, effective_at=effective_at, expire_at=expire_at, snapshot_version=supply.version, **paper
    )
    require_in_date(ctx, material)
    material.attachment = Attachment.keep(ctx, file, merchant_id=supply.merchant_id, public=False)
    material.save()
    supply.store(ctx)  # A new version, so that an audit screen opened earlier cannot approve it unseen.
    return material


@command(
    "CW_SUPPLY_MATERIAL_VOID",
    label=_("Void"),
    perm=APPLY,
    form=ReasonForm,
    states=SupplyMaterial.void.sources.only(SupplyMaterial.Status.PENDING_REVIEW),
    parents=("supply",),
    danger=True,
)
def void_material(ctx: Context, material: SupplyMaterial, *, reason: str) -> None:
    material.void(ctx)
    material.supply.store(ctx)


def copy_product_materials(ctx: Context, supply: Supply) -> None:
    """Make the locked supply's copies those of its product's materials that are now in force."""
    in_force = {row.pk: row for row in Material.in_force(ctx.now).filter(product=supply.product_id).order_by("pk")}
    copies = ctx.lock(supply.materials.filter(status__in=SupplyMaterial.LIVE, source_material__isnull=False))
    SupplyMaterial.void.take_all(ctx, [copy for copy in copies if not in_force.pop(copy.source_material_id or 0, None)])
    for source in in_force.values():
        SupplyMaterial.objects.create(
            supply=supply,
            source_material=source,
            snapshot_version=supply.version,
            status=SupplyMaterial.Status.APPROVED,
            **{name: getattr(source, name) for name in SupplyMaterial.PAPER},
        )


def approve_materials(ctx: Context, supply: Supply) -> list[dict[str, Any]]:
    """Approving an application approves its papers. Gives what its snapshot keeps of them."""
    copy_product_materials(ctx, supply)
    waiting = ctx.lock(supply.materials.filter(status=SupplyMaterial.Status.PENDING_REVIEW))
    for material in waiting:
        require_in_date(ctx, material)
    SupplyMaterial.approve.take_all(ctx, waiting)
    approved = supply.materials.filter(status=SupplyMaterial.Status.APPROVED).order_by("pk")
    return list(approved.values("material_type", "material_no", "expire_at", "attachment__sha256"))
