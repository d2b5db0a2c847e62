from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.farm.production.commands.planning import MANAGE
from apps.farm.production.commands.review import REVIEW
from apps.farm.production.models import ProductionEvent, RightLink, Task
from apps.farm.rights.models import Right
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import platform_staff
from apps.notifications.registry import Audience


def _about_task(task: Task, user_ids: list[int | None], occasion: object) -> Letters:
    values = {"task": task.title, "place": task.production_batch or task.zone, "due_on": task.due_on.isoformat()}
    if task.status == Task.Status.PENDING:
        yield from (Letter(user_id, task, values, str(occasion)) for user_id in user_ids if user_id)


@notice("task.assigned", Audience.STAFF, _("You have a new task"), _("{task}, at {place}, is due on {due_on}."))
def assigned(ctx: Context, task: Task, payload: dict[str, Any]) -> Letters:
    return _about_task(task, [task.assignee_service_id], task.assignments.count())


@notice("task.overdue", Audience.STAFF, _("A task is overdue"), _("{task}, at {place}, was due on {due_on}."))
def overdue(ctx: Context, task: Task, payload: dict[str, Any]) -> Letters:
    manager = task.production_batch and task.production_batch.manager
    told = [manager.pk] if manager and manager.has_perm("production.view_task", task) else []
    return _about_task(
        task, [task.assignee_service_id, *(told or platform_staff("production.manage_task", task))], task.due_on
    )


def _record_values(event: ProductionEvent) -> dict[str, object]:
    return {"work": event.event_type, "batch": event.production_batch}


@notice(
    "field_record.submitted",
    Audience.STAFF,
    _("A field record awaits review"),
    _("A record of {work} in {batch} was submitted."),
)
def submitted(ctx: Context, event: ProductionEvent, payload: dict[str, Any]) -> Letters:
    if event.review_status == ProductionEvent.Review.PENDING:
        for user_id in platform_staff(REVIEW, event):
            yield Letter(user_id, event, _record_values(event), str(payload["version_id"]))


@notice(
    "field_record.rejected",
    Audience.STAFF,
    _("Your field record was sent back"),
    _("Your record of {work} in {batch} needs correcting: {reason}"),
)
def rejected(ctx: Context, event: ProductionEvent, payload: dict[str, Any]) -> Letters:
    version = event.versions.get(pk=payload["version_id"])
    if version.submitted_by_id:
        values = {**_record_values(event), "reason": version.review_remark}
        yield Letter(version.submitted_by_id, event, values, str(version.pk))


@notice("field_record.published", Audience.BUYER, _("News from the farm"), _("{batch} has a new record: {work}."))
def published(ctx: Context, event: ProductionEvent, payload: dict[str, Any]) -> Letters:
    """Once for each record, whatever its versions. It quotes nothing, because a message cannot be withdrawn."""
    if event.published_version is None:
        return
    links = RightLink.live().filter(production_batch=event.production_batch_id)
    if event.animal_asset_id:
        links = links.filter(adoption_allocation__animal_asset=event.animal_asset_id)
    values = {**_record_values(event), "work": event.published_version.event_type}
    for link in links.select_related("land_order", "adoption_order").order_by("pk"):
        if link.right.status in Right.OWED:
            yield Letter(link.right.user_id, link.right, values, event.event_no)


@notice(
    "production.batch_needed",
    Audience.STAFF,
    _("An allocated order has no production batch"),
    _("No batch produces {product} at {asset} during the term of order {order_no}. Please plan one."),
)
def batch_needed(ctx: Context, right: Any, payload: dict[str, Any]) -> Letters:
    if (allocation := right.current_allocation) and not right.production_links.filter(ended_at=None).exists():
        values = {"product": right.product_name, "asset": allocation.asset, "order_no": right.right_no}
        for user_id in platform_staff(MANAGE, right):
            yield Letter(user_id, right, values, str(allocation.pk))
