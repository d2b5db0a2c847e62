"""Whom `work.may_work` accepts, asked of everyone at once."""

from collections.abc import Mapping
from typing import Any

from django.contrib.contenttypes.models import ContentType
from django.db.models import Q, QuerySet

from apps.accounts.models import User
from apps.core.scopes.duties import duty_grants
from apps.core.scopes.grants import ALL, SCOPE_ROOTS
from apps.core.scopes.models import PERMISSION_PREFIX, Grant
from apps.farm.production.models import Task, TaskSchedule
from apps.farm.production.terms import DUTY_PERMS

# Scope type -> the id of the object of that type which the work lies under.
Places = Mapping[str, int | None]


def places_of(rows: QuerySet) -> dict[int, Places]:
    """By the rows' ids."""
    roots = rows.model.scope.roots
    return {pk: dict(zip(roots, ids, strict=True)) for pk, *ids in rows.values_list("pk", *roots.values())}


def _grants(duty_code: str) -> QuerySet[Grant]:
    names = [PERMISSION_PREFIX + name for name in duty_grants(Task.scope.domains, DUTY_PERMS[duty_code])]
    return Grant.objects.filter(permission__codename__in=names, user__kind=User.Kind.SERVICE, user__merchant=None)


def _covering(places: Places) -> list[tuple[int, str]]:
    """The content types and ids of the grants that reach these places. The whole platform is one row."""
    found = {ALL: 1, **places}
    return [(ContentType.objects.get_for_model(SCOPE_ROOTS[kind]).pk, str(pk)) for kind, pk in found.items() if pk]


def workers_at(duty_code: str, places: Places) -> QuerySet[User]:
    covering = [Q(content_type=content_type, object_pk=pk) for content_type, pk in _covering(places)]
    return User.objects.filter(pk__in=_grants(duty_code).filter(Q(*covering, _connector=Q.OR)).values("user"))


def workers_for(duty_code: str, row: Any, **further: int | None) -> QuerySet[User]:
    return workers_at(duty_code, {**places_of(type(row).objects.filter(pk=row.pk))[row.pk], **further})


def still_staffed(schedules: list[TaskSchedule]) -> set[int]:
    """The ids of those whose worker has the duty for them now."""
    places = places_of(TaskSchedule.objects.filter(pk__in=[schedule.pk for schedule in schedules]))
    people = {schedule.assignee_service_id for schedule in schedules}
    held = {
        duty_code: set(_grants(duty_code).filter(user__in=people).values_list("user", "content_type", "object_pk"))
        for duty_code in DUTY_PERMS
    }
    return {
        each.pk
        for each in schedules
        if any((each.assignee_service_id, *key) in held[each.duty_code] for key in _covering(places[each.pk]))
    }
