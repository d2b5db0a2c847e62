from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.farm.production import work
from apps.farm.production.forms.records import ApproveForm
from apps.farm.production.models import ProductionEvent, ProductionEventVersion

REVIEW = "production.review_productionevent"
PUBLISH = "production.publish_productionevent"


def _awaits_review(event: ProductionEvent) -> bool:
    return event.review_status == ProductionEvent.Review.PENDING


def _sign(ctx: Context, event: ProductionEvent, remark: str, *, approved: bool) -> None:
    version = event.current_version
    version.reviewed_by, version.reviewed_at = ctx.user, ctx.now
    version.is_approved, version.review_remark = approved, remark
    version.store(ctx)


def _publish(ctx: Context, event: ProductionEvent) -> None:
    work.require_within(event.production_batch, event.current_version.occurred_at, ctx.now)
    event.published_version, event.published_at = event.current_version, ctx.now
    event.awaits_publication = False
    event.publish(ctx)
    ctx.emit("field_record.published", event, version_id=event.published_version_id)


@command("FIELD_RECORD_APPROVE", label=_("Approve"), perm=REVIEW, form=ApproveForm, when=_awaits_review)
def approve_record(ctx: Context, event: ProductionEvent, *, remark: str = "", publish: bool = False) -> None:
    _sign(ctx, event, remark, approved=True)
    event.awaits_publication = event.current_version.visibility == ProductionEventVersion.Visibility.PUBLIC
    event.approve(ctx)
    if publish and not ctx.user.has_perm(PUBLISH, event):
        raise errors.forbidden()
    if publish and not event.is_publishable:
        raise errors.invalid(_("This record is for staff only, so it cannot be published."))
    if publish:
        _publish(ctx, event)


@command("FIELD_RECORD_REJECT", label=_("Reject"), perm=REVIEW, form=ReasonForm, when=_awaits_review, danger=True)
def reject_record(ctx: Context, event: ProductionEvent, *, reason: str) -> None:
    _sign(ctx, event, reason, approved=False)
    event.reject(ctx)
    ctx.emit("field_record.rejected", event, version_id=event.current_version_id)


@command(
    "FIELD_RECORD_PUBLISH",
    label=_("Publish to the buyers"),
    perm=PUBLISH,
    hint=_("They see its text, materials and photos. Videos and the worker's name stay internal."),
    when=lambda event: event.is_publishable,
)
def publish_record(ctx: Context, event: ProductionEvent) -> None:
    _publish(ctx, event)


@command(
    "FIELD_RECORD_WITHDRAW",
    label=_("Withdraw from the buyers"),
    perm=PUBLISH,
    form=ReasonForm,
    when=lambda event: event.publish_status == ProductionEvent.Publication.PUBLISHED,
    danger=True,
)
def withdraw_record(ctx: Context, event: ProductionEvent, *, reason: str) -> None:
    event.published_version = event.published_at = None
    event.withdraw(ctx)
    ctx.emit("field_record.withdrawn", event)
