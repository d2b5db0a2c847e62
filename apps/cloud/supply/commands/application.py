"""From a draft to the platform's verdict. No stock moves yet."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.catalog.queries import require_supply_eligibility
from apps.cloud.supply import forms
from apps.cloud.supply.commands.materials import approve_materials, copy_product_materials
from apps.cloud.supply.models import Supply
from apps.cloud.supply.permissions import APPLY, AUDIT
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.core.errors import BusinessError
from apps.core.scopes.filter import scoped
from apps.core.switches.models import Switch
from apps.core.types import snapshots
from apps.core.types.money import ZERO, require_money
from apps.places.models import PlaceStatus, Warehouse

AGREED = ("after_sale_days", "shipping_responsible_party", "quality_responsible_party", "after_sale_responsible_party")


def _snapshot_source(ctx: Context, supply: Supply) -> None:
    sku = supply.source_sku_value
    if not sku.is_enabled or sku.stock_source != Sku.StockSource.NORMAL:
        message = _("%(sku)s cannot be supplied: it is disabled, or sells consigned goods.") % {"sku": sku}
        raise BusinessError("SOURCE_UNAVAILABLE", message)
    require_supply_eligibility(sku.product)
    supply.source_sku_unique_snapshot = sku.unique
    supply.source_sku_snapshot = snapshots.freeze(sku.describe(), source_version=sku.version, now=ctx.now)


@command("CW_SUPPLY_CREATE", label=_("New supply application"), perm=APPLY, form=forms.ApplicationForm)
def apply_to_supply(ctx: Context, *, sku: Sku, supply_price: Decimal, proposed_qty: int, **terms: Any) -> Supply:
    return _draft(ctx, sku=sku, supply_price=supply_price, proposed_qty=proposed_qty, **terms)


@command(
    "CW_SUPPLY_CREATE_MANY",
    label=_("Apply for several SKUs"),
    perm=APPLY,
    form=forms.ManyApplicationsForm,
    hint=_("Each SKU gets a draft of its own, which is submitted and audited by itself."),
)
def apply_for_skus(ctx: Context, *, offers: Sequence[Mapping[str, Any]], **terms: Any) -> Supply:
    """Each offer has `sku`, `supply_price` and `proposed_qty`. Gives the first draft."""
    if not 0 < len(offers) <= forms.MAX_OFFERS:
        raise errors.invalid(_("Fill in from 1 to %(limit)s rows.") % {"limit": forms.MAX_OFFERS})
    if len({offer["sku"].pk for offer in offers}) < len(offers):
        raise errors.invalid(_("The same SKU is in two rows."))
    first, *_others = (_draft(ctx, **offer, **terms) for offer in offers)
    return first


def _draft(ctx: Context, *, sku: Sku, supply_price: Decimal, proposed_qty: int, **terms: Any) -> Supply:
    if ctx.actor and not scoped(ctx.actor, Sku.objects.filter(pk=sku.pk), "cloud").exists():
        raise errors.not_found()
    merchant = sku.product.merchant
    supply = Supply(
        source_type=Supply.SourceType.PLATFORM if merchant.is_platform else Supply.SourceType.MERCHANT,
        merchant=merchant,
        product=sku.product,
        source_sku_value=sku,
        supply_price=require_money(supply_price),
        proposed_qty=proposed_qty,
        created_by=ctx.actor,
        **terms,
    )
    _snapshot_source(ctx, supply)
    supply.save()
    return supply


@command(
    "CW_SUPPLY_SUBMIT", label=_("Submit for audit"), perm=APPLY, states=Supply.submit.sources, switch=Switch.Code.CLOUD
)
def submit_supply(ctx: Context, supply: Supply) -> None:
    _snapshot_source(ctx, supply)
    copy_product_materials(ctx, supply)
    supply.submit(ctx)
    ctx.emit("supply.submitted", supply)


@command("CW_SUPPLY_EDIT", label=_("Edit"), perm=APPLY, form=forms.TermsForm, states=Supply.revise.sources)
def edit_supply(
    ctx: Context,
    supply: Supply,
    *,
    supply_price: Decimal,
    proposed_qty: int,
    fulfillment_type: str = "",
    remark: str = "",
) -> None:
    supply.supply_price, supply.proposed_qty = require_money(supply_price), proposed_qty
    supply.fulfillment_type, supply.remark = fulfillment_type or supply.fulfillment_type, remark
    supply.revise(ctx)


@command(
    "CW_SUPPLY_APPROVE", label=_("Audit and approve"), perm=AUDIT, form=forms.AuditForm, states=Supply.approve.sources
)
def approve_supply(
    ctx: Context,
    supply: Supply,
    *,
    approved_qty: int,
    warehouse: Warehouse,
    delivery_days: int | None = None,
    unit_charge: Decimal | None = None,
    deduction_rules: str = "",
    remark: str = "",
    **agreed: Any,
) -> None:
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
    supply.audit_by, supply.audit_at, supply.audit_remark = ctx.user, ctx.now, remark
    supply.approve(ctx)
    ctx.emit("supply.approved", supply)


@command("CW_SUPPLY_REJECT", label=_("Reject"), perm=AUDIT, form=ReasonForm, states=Supply.reject.sources, danger=True)
def reject_supply(ctx: Context, supply: Supply, *, reason: str) -> None:
    supply.audit_by, supply.audit_at, supply.audit_remark = ctx.user, ctx.now, reason
    supply.reject(ctx)
    ctx.emit("supply.rejected", supply)


@command(
    "CW_SUPPLY_WITHDRAW",
    label=_("Withdraw application"),
    perm=APPLY,
    form=ReasonForm,
    states=Supply.withdraw.sources,
    danger=True,
)
def withdraw_supply(ctx: Context, supply: Supply, *, reason: str) -> None:
    supply.cancelled_qty = supply.approved_qty  # Nothing was reserved, so nothing flows back.
    supply.overdue_since = None
    supply.withdraw(ctx)
