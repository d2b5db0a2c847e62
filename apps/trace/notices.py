from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.farm.production.models import ProductionEvent, ProductionEventVersion
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import platform_staff
from apps.notifications.registry import Audience
from apps.trace.commands.drafting import EDIT
from apps.trace.models import Archive, ArchiveMaterial, ArchiveVersion
from apps.trace.public import standing_records


@notice("trace_version.rejected", Audience.STAFF, _("Trace version rejected"), _("{version} was rejected: {reason}"))
def version_rejected(ctx: Context, version: ArchiveVersion, payload: dict[str, Any]) -> Letters:
    if version.created_by_id:
        yield Letter(version.created_by_id, version, {"version": version, "reason": version.review_remark})


@notice(
    "trace_material.expiring",
    Audience.STAFF,
    _("A trace material expires soon"),
    _("{material} of {archive} expires at {expiry}. The public page will then mark it as expired."),
)
def material_expiring(ctx: Context, material: ArchiveMaterial, payload: dict[str, Any]) -> Letters:
    for user_id in platform_staff(EDIT, material):
        yield Letter(
            user_id, material, {"material": material, "archive": material.archive, "expiry": material.expire_at}
        )


def _outdated_by(event: ProductionEvent) -> Letters:
    for archive in Archive.objects.filter(production_batch=event.production_batch_id, status=Archive.Status.PUBLISHED):
        version = archive.current_published_version
        shown = version.linked(ProductionEventVersion).filter(production_event=event)
        if shown.exclude(pk__in=standing_records(version)).exists():
            for user_id in platform_staff(EDIT, archive):
                yield Letter(user_id, archive, {"archive": archive, "record": event}, f"{version.pk}:{event.pk}")


@notice(
    "trace_archive.record_withdrawn",
    Audience.STAFF,
    _("A public page has lost a record"),
    _("{record} was withdrawn, so the page of {archive} leaves it out. Please publish a new version."),
    on="field_record.withdrawn",
)
def record_withdrawn(ctx: Context, event: ProductionEvent, payload: dict[str, Any]) -> Letters:
    return _outdated_by(event)


@notice(
    "trace_archive.record_corrected",
    Audience.STAFF,
    _("A public page lacks a correction"),
    _("{record} was corrected, so the page of {archive} leaves it out. Please publish a new version."),
    on="field_record.published",
)
def record_corrected(ctx: Context, event: ProductionEvent, payload: dict[str, Any]) -> Letters:
    return _outdated_by(event)
