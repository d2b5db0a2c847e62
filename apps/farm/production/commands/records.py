"""Writing field records. Every edit is a new version."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any

from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence import binding
from apps.attachments.evidence.models import Evidence
from apps.core.commands import Context, command
from apps.core.dictionary.models import Term
from apps.core.errors import BusinessError
from apps.core.types import snapshots
from apps.farm.adoption.models import Animal
from apps.farm.production import work
from apps.farm.production.commands.tasks import still_theirs
from apps.farm.production.forms.records import RecordForm, ReviseForm, TaskRecordForm
from apps.farm.production.models import ProductionBatch, ProductionEvent, Task
from apps.farm.production.models import ProductionEventVersion as Version

WRITE = "production.write_productionevent"


def _submit(ctx: Context, event: ProductionEvent) -> None:
    version = event.current_version
    version.submitted_by, version.submitted_at = ctx.user, ctx.now
    version.store(ctx)
    event.submit(ctx)
    ctx.emit("field_record.submitted", event, version_id=version.pk)


def _add_version(
    ctx: Context,
    event: ProductionEvent,
    about: models.Model,
    kept: Sequence[Evidence] = (),
    *,
    event_type: Term,
    content: str,
    occurred_at: datetime | None = None,
    operator_name: str = "",
    visibility: str = "",
    materials: Sequence[dict[str, str]] = (),
    evidence: binding.Proof = (),
    as_draft: bool = False,
) -> ProductionEvent:
    """`about` is what the new files were uploaded for; `kept` are those of the version before."""
    binding.require_room(len(kept) + len(evidence))
    earlier = event.current_version
    number = earlier.version_no + 1 if earlier else 1
    occurred_at = occurred_at or (earlier.occurred_at if earlier else ctx.now)
    work.require_within(event.production_batch, occurred_at, ctx.now)
    version = Version(
        production_event=event,
        version_no=number,
        event_type=event_type,
        occurred_at=occurred_at,
        operator_name=operator_name or (earlier.operator_name if earlier else str(ctx.user)),
        content=content,
        material_snapshot=snapshots.freeze({"materials": materials}, source_version=number, now=ctx.now),
        visibility=visibility or (earlier.visibility if earlier else Version.Visibility.PUBLIC),
    )
    version.content_hash = version.digest([*(file.content_hash for file in kept), *binding.hashes(evidence)])
    version.save()
    binding.carry_over(ctx, kept, to=version)
    binding.bind_evidence(ctx, evidence, to=version, about=[about])
    event.current_version, event.event_type, event.awaits_publication = version, event_type, False
    event.redraft(ctx) if as_draft else _submit(ctx, event)
    return event


def _require_duty(ctx: Context, batch: ProductionBatch, row: models.Model) -> None:
    if ctx.user.is_service:
        work.require_duty(ctx.user, batch.duty_code, row)


@command(
    "FIELD_RECORD_WRITE",
    label=_("Write a field record"),
    perm=WRITE,
    form=RecordForm,
    states=(*ProductionBatch.OPEN, ProductionBatch.Status.COMPLETED),
    usual=[ProductionBatch.Status.IN_PROGRESS],
)
def write_record(
    ctx: Context, batch: ProductionBatch, *, animal_asset: Animal | None = None, **content: Any
) -> ProductionEvent:
    _require_duty(ctx, batch, batch)
    event = ProductionEvent.objects.create(
        production_batch=batch, animal_asset=animal_asset, event_type=content["event_type"], created_by=ctx.user
    )
    return _add_version(ctx, event, batch, **content)


@command(
    "FIELD_RECORD_TASK",
    label=_("Record this task"),
    perm=WRITE,
    form=TaskRecordForm,
    states=Task.complete.sources,
    when=lambda task: bool(task.production_batch_id),
    parents=("production_batch",),
    precheck=still_theirs,
)
def record_task(ctx: Context, task: Task, *, completes_task: bool = False, **content: Any) -> ProductionEvent:
    assert task.production_batch_id
    work.require_own_task(ctx, task)
    if completes_task:
        work.finish_task(ctx, task, files=len(content.get("evidence", ())))
    event = ProductionEvent.objects.create(
        production_batch_id=task.production_batch_id,
        task=task,
        animal_asset_id=task.animal_asset_id,
        event_type=content["event_type"],
        created_by=ctx.user,
    )
    return _add_version(ctx, event, task, **content)


def _require_writer(ctx: Context, event: ProductionEvent) -> None:
    if ctx.user.is_service and event.created_by_id != ctx.user.pk:
        raise BusinessError("NOT_YOUR_RECORD", _("Only its writer or the office may change a record."), status=403)
    _require_duty(ctx, event.production_batch, event)


@command(
    "FIELD_RECORD_REVISE",
    label=_("Write a new version"),
    perm=WRITE,
    form=ReviseForm,
    hint=_("Earlier versions are kept. Buyers go on seeing the published one until this is approved and published."),
)
def revise_record(ctx: Context, event: ProductionEvent, *, drop_files: bool = False, **content: Any) -> None:
    _require_writer(ctx, event)
    kept = [] if drop_files else list(binding.evidence_of(event.current_version))
    _add_version(ctx, event, event.task or event.production_batch, kept, **content)


@command(
    "FIELD_RECORD_SUBMIT",
    label=_("Submit for review"),
    perm=WRITE,
    when=lambda event: event.review_status == ProductionEvent.Review.DRAFT,
    usual=True,
)
def submit_record(ctx: Context, event: ProductionEvent) -> None:
    _require_writer(ctx, event)
    _submit(ctx, event)
