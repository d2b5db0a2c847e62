from collections import defaultdict

from django.db.models import Count, Max, Q

from apps.attachments.evidence.binding import bound_to
from apps.core.background.models import OutboxEvent
from apps.core.invariants import Problems, compare, invariant, scan, walk
from apps.core.records import bulk
from apps.farm.production import headcount, links
from apps.farm.production.models import ProductionBatch, ProductionEvent, RightLink, Task, TaskAssignment
from apps.farm.production.models import ProductionEventVersion as Version
from apps.farm.production.work import end_of


@invariant
def batches_are_linked_to_the_rights_they_serve() -> Problems:
    """Links follow by event, so a right with an event under way is passed over."""
    under_way = OutboxEvent.objects.filter(status__in=[OutboxEvent.Status.PENDING, OutboxEvent.Status.DELIVERING])
    unsettled = set(under_way.filter(event_type__in=links.FOLLOWED).values_list("aggregate_type", "aggregate_id"))
    active = RightLink.objects.filter(status=RightLink.Status.ACTIVE)
    for link in walk(active.exclude(pk__in=RightLink.live())):
        if (link.right._meta.label_lower, link.right.pk) not in unsettled:
            yield link, "is in effect, but its right has left that allocation"
    for link in walk(active.select_related("land_order", "adoption_order")):
        yield from compare(link, promised_qty=link.right.promised_qty, promised_unit=link.right.promised_unit)
    for batch in walk(ProductionBatch.objects.filter(status__in=ProductionBatch.OPEN)):
        for allocation in links.not_linked_to(batch):
            if not {(row._meta.label_lower, row.pk) for row in (batch, allocation.right)} & unsettled:
                yield batch, f"is not linked to {allocation.right}"


@invariant
def headcounts_follow_the_register() -> Problems:
    for herd in walk(headcount.open_herds()):
        yield from compare(herd, current_qty=headcount.expected(herd))


@invariant
def tasks_follow_their_assignments() -> Problems:
    still_open = Count("assignments", filter=Q(assignments__ended_at__isnull=True))
    for page in scan(Task.objects.annotate(open=still_open), "status assignee_service_id due_on due_at open"):
        assignments = page.grouped(TaskAssignment.objects.all(), "task_id", "to_service_id")
        last = {pk: rows[-1].to_service_id for pk, rows in assignments.items()}
        for task in page:
            yield from compare(task, assignee_service_id=last.get(task.pk), due_at=end_of(task.due_on))
            yield from compare(task, open=int(task.status == Task.Status.PENDING and task.pk in last))


@invariant
def record_versions_match_their_hashes() -> Problems:
    for versions in bulk.pages(Version.objects.all()):
        files, bound = defaultdict(list), bound_to(Version, [version.pk for version in versions])
        for version_id, file_hash in bound.values_list("business_id", "content_hash"):
            files[version_id].append(file_hash)
        for version in versions:
            if version.content_hash != version.digest(files[version.pk]):
                yield version, "its content or files no longer match its hash"


@invariant
def records_show_only_approved_versions() -> Problems:
    verdicts = {
        None: ProductionEvent.Review.PENDING,
        True: ProductionEvent.Review.APPROVED,
        False: ProductionEvent.Review.REJECTED,
    }
    events = ProductionEvent.objects.select_related("current_version", "published_version")
    for event in walk(events.annotate(latest=Max("versions__pk"))):
        current, shown = event.current_version, event.published_version
        review = verdicts[current.is_approved] if current.submitted_at else ProductionEvent.Review.DRAFT
        yield from compare(event, current_version_id=event.latest, review_status=review)
        if (event.publish_status == ProductionEvent.Publication.PUBLISHED) != bool(shown):
            yield event, f"is {event.publish_status}, but its published version is {event.published_version_id}"
        elif shown and (shown.production_event_id, shown.is_approved, shown.visibility) != (event.pk, True, "public"):
            yield event, "shows a version that is not its own, approved and public"
