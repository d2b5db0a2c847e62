from apps.catalog.models import AgricultureProfile, Product
from apps.core.invariants import Problems, compare, invariant, walk
from apps.core.types import snapshots
from apps.farm.production.models import ProductionEventVersion
from apps.trace.models import Archive, ArchiveMaterial, ArchiveVersion


@invariant
def archives_point_to_their_published_version() -> Problems:
    published = ArchiveVersion.objects.filter(status=ArchiveVersion.Status.PUBLISHED)
    for version in walk(published, "archive__current_published_version"):
        if version.archive__current_published_version != version.pk:
            yield version, "is published, but is not its archive's current version"
    for archive in walk(
        Archive.objects.exclude(current_published_version=None).exclude(current_published_version__in=published)
    ):
        yield archive, "its current version is not published"


@invariant
def trace_versions_match_their_hash_and_sources() -> Problems:
    for version in walk(ArchiveVersion.objects.all()):
        content = snapshots.content(version.public_snapshot)
        yield from compare(version, content_hash=snapshots.digest(content), title=content.get("title"))
        for part, model in (("timeline", ProductionEventVersion), ("materials", ArchiveMaterial)):
            shown = sorted(entry["content_hash"] for entry in content.get(part, ()))
            if shown != sorted(version.linked(model).values_list("content_hash", flat=True)):
                yield version, f"its {part} and its links disagree"


@invariant
def trace_materials_match_their_files() -> Problems:
    for material in walk(ArchiveMaterial.objects.select_related("attachment")):
        yield from compare(material, content_hash=material.attachment.sha256)


@invariant
def profiles_point_to_a_published_archive_of_their_product() -> Problems:
    for profile in walk(AgricultureProfile.objects.exclude(current_trace_archive_id=None)):
        published = ArchiveVersion.objects.filter(status=ArchiveVersion.Status.PUBLISHED)
        version = published.filter(archive=profile.current_trace_archive_id).first()
        if not (version and version.linked(Product).filter(pk=profile.product_id).exists()):
            yield profile, "its current trace archive is not published for this product"
