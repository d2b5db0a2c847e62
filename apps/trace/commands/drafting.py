from collections.abc import Iterable, Iterator
from typing import Any

from django.db import models
from django.db.models import Max
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Product
from apps.core import errors
from apps.core.commands import Context, command
from apps.core.errors import BusinessError
from apps.core.records import bulk
from apps.core.types import snapshots
from apps.farm.harvest.models import OutputBatch
from apps.farm.production.models import ProductionBatch, ProductionEventVersion
from apps.trace.content import compose, records_of
from apps.trace.forms import VersionForm, products_for
from apps.trace.models import Archive, ArchiveLink, ArchiveMaterial, ArchiveVersion
from apps.trace.models.archives import target_kind

EDIT = "trace.edit_archive"
Relation = ArchiveLink.Relation
OPENING = _("Nothing is public until a version of the archive has been reviewed and published.")


@command(
    "TRACE_ARCHIVE_OPEN",
    label=_("Open a trace archive"),
    perm=EDIT,
    hint=OPENING,
    states=(*ProductionBatch.YIELDING, *ProductionBatch.HALTED, ProductionBatch.Status.COMPLETED),
    when=lambda batch: not batch.archives.filter(output_batch=None).exists(),
)
def open_for_production(ctx: Context, batch: ProductionBatch) -> Archive:
    return Archive.objects.create(archive_type=Archive.Type.PRODUCTION, name=batch.name, production_batch=batch)


@command(
    "TRACE_LOT_ARCHIVE_OPEN",
    label=_("Open a trace archive"),
    perm=EDIT,
    hint=OPENING,
    when=lambda batch: batch.qualified_qty > 0 and not Archive.objects.filter(output_batch=batch).exists(),
)
def open_for_output(ctx: Context, batch: OutputBatch) -> Archive:
    source = {"production_batch_id": batch.production_batch_id, "output_batch": batch}
    return Archive.objects.create(archive_type=Archive.Type.OUTPUT, name=str(batch), **source)


@command(
    "TRACE_VERSION_DRAFT",
    label=_("Draft a new version"),
    perm=EDIT,
    form=VersionForm,
    hint=_("It takes the published field records and valid materials as they are now, and replaces any earlier draft."),
    usual=True,
)
def draft_version(
    ctx: Context, archive: Archive, *, title: str, summary: str = "", product: Product | None = None
) -> ArchiveVersion:
    if product and not products_for(archive).filter(pk=product.pk).exists():
        raise errors.invalid(_("The agriculture profile of that product does not name this farm."))
    if not (records := records_of(archive)):
        raise BusinessError("NO_PUBLISHED_RECORDS", _("Publish at least one field record of the batch first."))
    materials = list(ArchiveMaterial.in_force(ctx.now).filter(archive=archive).order_by("pk"))
    content = compose(archive, title, summary, records, materials)
    snapshot = snapshots.freeze(content, source_version=archive.version, now=ctx.now)
    ArchiveVersion.discard.take_all(ctx, ctx.lock(archive.versions.filter(status__in=ArchiveVersion.discard.sources)))
    version = archive.versions.create(
        version_no=archive.versions.aggregate(last=Max("version_no", default=0))["last"] + 1,
        title=title,
        public_snapshot=snapshot,
        content_hash=snapshot["snapshot_hash"],
        created_by=ctx.actor,
    )
    source, output = archive.production_batch, archive.output_batch
    related: dict[str, Iterable[models.Model | None]] = {
        Relation.SUBJECT: [source, output],
        Relation.ORIGIN: [source.farm, source.place, output.animal_asset if output else None],
        Relation.RECORD: _versions_of(source, records),
        Relation.MATERIAL: materials,
        Relation.PRODUCT: [product],
    }
    bulk.insert(ArchiveLink, list(_links(version, related)))
    return version


def _versions_of(source: ProductionBatch, records: list[dict[str, Any]]) -> list[ProductionEventVersion]:
    """By their numbers, since a record may have been published anew since it was read."""
    shown = {(record["event_no"], record["version_no"]) for record in records}
    rows = ProductionEventVersion.objects.filter(production_event__production_batch=source)
    return [
        row
        for row in rows.select_related("production_event")
        if (row.production_event.event_no, row.version_no) in shown
    ]


def _links(version: ArchiveVersion, related: dict[str, Iterable[models.Model | None]]) -> Iterator[dict[str, Any]]:
    for relation, rows in related.items():
        for row in filter(None, rows):
            target = {**target_kind(type(row)), "target_id": row.pk, "relation_type": str(relation)}
            yield {"archive_id": version.archive_id, "version_id": version.pk, **target}
