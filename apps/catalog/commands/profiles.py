from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.catalog import forms
from apps.catalog.models import AgricultureProfile, Product
from apps.catalog.models.agriculture import Reviewed
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.places import regions
from apps.places.models import Farm

EDIT = "catalog.edit_profile"
REVIEW = "catalog.review_profile"


def record_review(ctx: Context, row: Reviewed) -> None:
    row.audit_by, row.audit_at, row.audit_remark = ctx.user, ctx.now, ctx.reason


def _fill(
    profile: AgricultureProfile,
    *,
    source_type: str,
    origin_code: str,
    public_description: str,
    farm: Farm | None = None,
    supplier_name: str = "",
    origin_detail: str = "",
) -> None:
    from_farm = source_type == AgricultureProfile.Source.FARM
    if bool(farm) != from_farm or bool(supplier_name) == from_farm:
        raise errors.invalid(_("Give either the farm or the supplier, whichever the product comes from."))
    if origin_code not in regions.names():
        raise errors.invalid(regions.UNKNOWN)
    profile.source_type, profile.farm, profile.supplier_name = source_type, farm, supplier_name
    profile.origin_code, profile.origin_detail = origin_code, origin_detail
    profile.public_description = public_description


@command(
    "PRODUCT_PROFILE_CREATE",
    label=_("Write the agriculture profile"),
    perm=EDIT,
    form=forms.ProfileForm,
    when=lambda product: not hasattr(product, "profile"),
)
def create_profile(ctx: Context, product: Product, **facts: Any) -> AgricultureProfile:
    profile = AgricultureProfile(product=product)
    _fill(profile, **facts)
    profile.save()
    return profile


@command(
    "PRODUCT_PROFILE_EDIT",
    label=_("Edit"),
    perm=EDIT,
    form=forms.ProfileEditForm,
    hint=_("It becomes a draft. Buyers do not see it until it has been approved again."),
)
def edit_profile(ctx: Context, profile: AgricultureProfile, **facts: Any) -> None:
    _fill(profile, **facts)
    profile.revise(ctx)


@command(
    "PRODUCT_PROFILE_SUBMIT",
    label=_("Submit for audit"),
    perm=EDIT,
    states=AgricultureProfile.submit.sources,
    usual=True,
)
def submit_profile(ctx: Context, profile: AgricultureProfile) -> None:
    profile.submitted_by, profile.submitted_at = ctx.user, ctx.now
    profile.submit(ctx)


@command(
    "PRODUCT_PROFILE_APPROVE",
    label=_("Approve"),
    perm=REVIEW,
    form=forms.ProfileApprovalForm,
    states=AgricultureProfile.approve.sources,
    usual=True,
)
def approve_profile(ctx: Context, profile: AgricultureProfile, *, supply_eligible: bool, remark: str = "") -> None:
    record_review(ctx, profile)
    profile.supply_eligible = supply_eligible
    profile.approve(ctx)
    ctx.emit("profile.approved", profile)


@command(
    "PRODUCT_PROFILE_REJECT",
    label=_("Reject"),
    perm=REVIEW,
    form=ReasonForm,
    states=AgricultureProfile.reject.sources,
    danger=True,
    rare=False,
)
def reject_profile(ctx: Context, profile: AgricultureProfile, *, reason: str) -> None:
    record_review(ctx, profile)
    profile.reject(ctx)
    ctx.emit("profile.rejected", profile, reason=reason)


@command(
    "PRODUCT_SUPPLY_ELIGIBILITY",
    label=_("Set supply eligibility"),
    perm=REVIEW,
    form=forms.EligibilityForm,
    hint=_("It decides on new supply applications. Those already submitted go on."),
)
def set_supply_eligibility(ctx: Context, profile: AgricultureProfile, *, supply_eligible: bool, reason: str) -> None:
    profile.supply_eligible = supply_eligible
    profile.store(ctx)
