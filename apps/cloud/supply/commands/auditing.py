"""The platform's verdict on an application."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.cloud.supply import forms
from apps.cloud.supply.commands.application import require_stock
from apps.cloud.supply.commands.materials import approve_materials
from apps.cloud.supply.models import Party, Supply, SupplyMaterial
from apps.cloud.supply.permissions import AUDIT
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm, RemarkForm
from apps.core.errors import BusinessError
from apps.core.scopes.filter import scoped
from apps.core.types import snapshots
from apps.core.types.money import ZERO, require_money
from apps.places.models import PlaceStatus, Warehouse

AGREED = ("after_sale_days", "shipping_responsible_party", "quality_responsible_party", "after_sale_responsible_party")
OWN_TERMS = {"quality_responsible_party": Party.PLATFORM, "after_sale_responsible_party": Party.PLATFORM}


def fix_terms(
    ctx: Context,
    supply: Supply,
    *,
    approved_qty: int,
    warehouse: Warehouse,
    delivery_days: int | None = None,
    unit_charge: Decimal | None = None,
    deduction_rules: str = "",
    **agreed: Any,
) -> None:
    """The caller stores the supply, by approving it."""
    if not 0 < approved_qty <= supply.proposed_qty:
        raise errors.invalid(_("Approve from 1 to the %(proposed)s proposed.") % {"proposed": supply.proposed_qty})
    # Locked, so that it cannot be disabled before this commits.
    if ctx.lock_row(Warehouse, warehouse.pk).status != PlaceStatus.ENABLED:
        raise errors.illegal_state(warehouse)
    terms = {name: agreed.get(name, getattr(supply, name)) for name in AGREED}
    for name, value in terms.items():
        setattr(supply, name, value)
    supply.unit_charge = require_money(unit_charge or ZERO, allow_zero=True)
    if supply.unit_charge >= supply.supply_price:
        raise errors.invalid(_("The charge per unit must be below the supply price."))
    supply.delivery_due_at = ctx.now + timedelta(days=delivery_days) if delivery_days else None
    terms.update(
        supply_price=supply.supply_price,
        unit_charge=supply.unit_charge,
        delivery_due_at=supply.delivery_due_at,
        deduction_rules=deduction_rules,
        materials=approve_materials(ctx, supply),
    )
    supply.responsibility_snapshot = snapshots.freeze(terms, source_version=supply.version, now=ctx.now)
    supply.approved_qty, supply.warehouse = approved_qty, warehouse


@command(
    "CW_SUPPLY_APPROVE",
    label=_("Audit and approve"),
    perm=AUDIT,
    form=forms.AuditForm,
    states=Supply.approve.sources,
    usual=True,
)
def approve_supply(ctx: Context, supply: Supply, *, remark: str = "", **terms: Any) -> None:
    """`terms` are those of `fix_terms`."""
    fix_terms(ctx, supply, **terms)
    require_stock((supply.source_sku_value, supply.approved_qty))
    supply.audit_by, supply.audit_at, supply.audit_remark = ctx.user, ctx.now, remark
    supply.approve(ctx)
    ctx.emit("supply.approved", supply)


@command(
    "CW_SUPPLY_APPROVE_AS_PROPOSED",
    label=_("Approve as proposed"),
    perm=AUDIT,
    form=RemarkForm,
    hint=_(
        "Approves the whole quantity, with the warehouse and terms of that merchant's last approved supply."
        " A supply that needs a closer look is left waiting, and the result says why."
    ),
    states=Supply.approve.sources,
    in_admin=False,
    in_bulk=True,
)
def approve_as_proposed(ctx: Context, supply: Supply, *, remark: str = "") -> None:
    """Whatever the audit screen would warn of, or show for the first time, needs that screen."""
    sku = supply.source_sku_value
    if not sku.is_enabled:
        raise _needs_audit(_("The source SKU, its product or its merchant has been disabled since the application."))
    if supply.supply_price > sku.price:
        raise _needs_audit(_("The supply price is above the SKU's own selling price."))
    if supply.materials.filter(status=SupplyMaterial.Status.PENDING_REVIEW).exists():
        raise _needs_audit(_("It has materials that nobody has reviewed."))
    approve_supply.function(ctx, supply, remark=remark, approved_qty=supply.proposed_qty, **_usual_terms(ctx, supply))


def _needs_audit(why: Any) -> BusinessError:
    return BusinessError("AUDIT_REQUIRED", _("%(why)s Audit this supply on its own page.") % {"why": why})


def _usual_terms(ctx: Context, supply: Supply) -> dict[str, Any]:
    warehouses = scoped(ctx.user, Warehouse.objects.filter(status=PlaceStatus.ENABLED))
    audited = Supply.objects.filter(merchant=supply.merchant_id, approved_qty__gt=0, audit_by__isnull=False)
    last = audited.order_by("audit_at", "pk").last()
    usable = list((warehouses.filter(pk=last.warehouse_id or 0) if last else warehouses)[:2])
    if len(usable) != 1:
        raise _needs_audit(_("Its warehouse must be chosen."))
    if last is None:
        return {"warehouse": usable[0], **(OWN_TERMS if supply.source_type == Supply.SourceType.PLATFORM else {})}
    return {
        **{name: getattr(last, name) for name in (*AGREED, "unit_charge")},
        "warehouse": usable[0],
        "delivery_days": (last.delivery_due_at - last.audit_at).days
        if last.delivery_due_at and last.audit_at
        else None,
        "deduction_rules": last.responsibility_snapshot.get("deduction_rules", ""),
    }


@command(
    "CW_SUPPLY_REJECT",
    label=_("Reject"),
    perm=AUDIT,
    form=ReasonForm,
    states=Supply.reject.sources,
    danger=True,
    in_bulk=True,
    rare=False,
)
def reject_supply(ctx: Context, supply: Supply, *, reason: str) -> None:
    supply.audit_by, supply.audit_at, supply.audit_remark = ctx.user, ctx.now, reason
    supply.reject(ctx)
    ctx.emit("supply.rejected", supply)
