"""What buyers and the public may see of the work on a batch."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

from django.db.models import Q, QuerySet
from django.urls import reverse
from django.utils.crypto import constant_time_compare, salted_hmac

from apps.attachments.evidence.binding import bound_to
from apps.attachments.evidence.models import Evidence
from apps.core.types.ids import is_id
from apps.farm.production.models import ProductionBatch, ProductionEvent, ProductionEventVersion, RightLink


def published() -> QuerySet[ProductionEvent]:
    """Newest first."""
    events = ProductionEvent.objects.filter(publish_status=ProductionEvent.Publication.PUBLISHED)
    return events.select_related("published_version__event_type").order_by("-published_version__occurred_at", "-pk")


def share_key(event: ProductionEvent) -> str:
    """Numbers can be guessed, and a diary is read only by its owner and by those whom they tell."""
    return f"{event.pk}_{salted_hmac('shared-diary', str(event.pk), algorithm='sha256').hexdigest()[:20]}"


def shared(key: str) -> ProductionEvent | None:
    pk = key.partition("_")[0]
    event = published().filter(pk=pk).first() if is_id(pk) else None
    return event if event and constant_time_compare(key, share_key(event)) else None


def timeline_of(right: Any) -> QuerySet[ProductionEvent]:
    """The records of the batches that served a right, until it left them, without those on others' animals."""
    seen = Q(pk__in=())
    for link in right.production_links.select_related("plot_occupancy", "adoption_allocation"):
        own = getattr(link.allocation, "animal_asset_id", None)
        shown = Q(production_batch=link.production_batch_id) & (Q(animal_asset=None) | Q(animal_asset=own))
        left_at = link.ended_at or (link.allocation.actual_end_at if not _is_live(link) else None)
        if left_at is None:
            seen |= shown
        elif left_at > link.allocation.start_at:
            seen |= shown & Q(published_version__occurred_at__lt=left_at)
    return published().filter(seen)


def _is_live(link: RightLink) -> bool:
    return RightLink.live().filter(pk=link.pk).exists()


def public_files(versions: Any) -> QuerySet[Evidence]:
    """The photos and videos that lost their metadata on upload."""
    return bound_to(ProductionEventVersion, versions).filter(has_metadata=False)


def present(events: Iterable[ProductionEvent]) -> list[dict[str, Any]]:
    """Rows of `published()` as plain data, with nothing internal. A file's address works until it is withdrawn."""
    events = list(events)
    photos: dict[int | None, list[str]] = defaultdict(list)
    videos: dict[int | None, list[str]] = defaultdict(list)
    for file in public_files([event.published_version_id for event in events]):
        (photos if file.is_photo else videos)[file.business_id].append(
            reverse("field-photo", args=[file.attachment_no])
        )
    return [
        {
            "event_no": event.event_no,
            "version_no": version.version_no,
            "production_batch": event.production_batch_id,
            "animal_asset": event.animal_asset_id,
            "event_type": {"code": version.event_type_id, "name": str(version.event_type)},
            "occurred_at": version.occurred_at,
            "published_at": event.published_at,
            "content": version.content,
            "materials": version.materials,
            "photos": photos[version.pk],
            "videos": videos[version.pk],
            "content_hash": version.content_hash,
        }
        for event in events
        for version in [event.published_version]
    ]


def published_records(batch: ProductionBatch) -> list[dict[str, Any]]:
    """A batch's published records with their public photos and videos, oldest first."""
    return present(published().filter(production_batch=batch).reverse())
