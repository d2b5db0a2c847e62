"""A week of field work: the tasks that are due in it, and those that their schedules will issue."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any

from django import forms
from django.db.models import Q, QuerySet
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.scopes.filter import scoped
from apps.farm.production.forms.shared import day_field
from apps.farm.production.models import Task, TaskSchedule
from apps.farm.production.work import business_day, end_of
from apps.farm.production.workers import still_staffed
from apps.places.models import Farm, Plot

# Of the week's tasks, of earlier overdue ones, and of schedules.
MOST_SHOWN = 500
DAY, WEEK = timedelta(days=1), timedelta(days=7)
PLOT = Task.scope.roots["plot"]
JOINS = ("farm", "zone", "assignee_service", PLOT, Task.scope.roots["enclosure"])


class WeekForm(forms.Form):
    day = day_field(_("Week of"), required=False)
    farm = forms.ModelChoiceField(Farm.objects.none(), label=_("Farm"), required=False, empty_label=_("All"))
    plot = forms.ModelChoiceField(Plot.objects.none(), label=_("Plot"), required=False, empty_label=_("All"))
    worker = forms.ModelChoiceField(User.objects.none(), label=_("Worker"), required=False, empty_label=_("All"))
    by = forms.ChoiceField(
        label=_("One row for each"), required=False, choices=[("plot", _("Plot")), ("worker", _("Worker"))]
    )

    def __init__(self, data: Any, viewer: Any) -> None:
        """It offers what the viewer's tasks name: a scope on one plot shows neither its farm nor any account."""
        super().__init__(data)
        tasks, schedules = (scoped(viewer, model.objects.all()) for model in (Task, TaskSchedule))
        named = Q(pk__in=tasks.values("assignee_service")) | Q(pk__in=schedules.values("assignee_service"))
        fields: Any = self.fields
        fields["farm"].queryset = Farm.objects.filter(pk__in=tasks.values("farm")).order_by("name")
        plots = Plot.objects.filter(pk__in=tasks.values(PLOT)).select_related("farm")
        fields["plot"].queryset = plots.order_by("farm__name", "plot_no")
        fields["plot"].label_from_instance = lambda plot: f"{plot.farm} · {plot}"
        fields["worker"].queryset = User.objects.filter(named).order_by("name", "username")

    def narrow(self, rows: QuerySet) -> QuerySet:
        paths = {"farm": "farm", "plot": PLOT, "worker": "assignee_service"}
        chosen = {path: self.cleaned_data[name] for name, path in paths.items() if self.cleaned_data[name]}
        return rows.filter(**chosen).select_related(*JOINS)


@dataclass(frozen=True)
class Entry:
    # A schedule stands for the task that it will issue.
    work: Task | TaskSchedule
    day: date
    worker: User | None
    # planned, overdue, pending or completed
    state: str

    @property
    def place(self) -> Any:
        batch = self.work.production_batch
        return batch.place if batch else self.work.zone


class Week:
    def __init__(self, viewer: Any, form: WeekForm, now: datetime) -> None:
        self.viewer, self.form, self.now, self.today = viewer, form, now, business_day(now)
        day = form.cleaned_data["day"] or self.today
        self.days = [day + DAY * (number - day.weekday()) for number in range(7)]
        self.previous, self.next = self.days[0] - WEEK, self.days[0] + WEEK
        self.by_worker = form.cleaned_data["by"] == "worker"
        self.is_cut_short = False
        # Tasks first: one that is issued between the two reads has then left its schedule, and is not shown twice.
        self.entries = [*self._issued(), *self._planned()]
        self.has_earlier = any(entry.day < self.days[0] for entry in self.entries)

    def rows(self) -> list[dict[str, Any]]:
        """Each has a cell for every day, after one for what is overdue from earlier weeks if anything is."""
        groups: dict[tuple[Any, Any], list[list[Entry]]] = defaultdict(lambda: [[] for _cell in range(8)])
        for entry in self.entries:
            key = (None, entry.worker) if self.by_worker else (entry.work.farm, entry.place)
            groups[key][max((entry.day - self.days[0]).days + 1, 0)].append(entry)
        rows = [
            {"farm": farm or "", "title": head or capfirst(_("unassigned")), "cells": cells[not self.has_earlier :]}
            for (farm, head), cells in groups.items()
        ]
        return sorted(rows, key=lambda row: (str(row["farm"]), str(row["title"])))

    def _first(self, rows: QuerySet, *order: str) -> list[Any]:
        found = list(self.form.narrow(scoped(self.viewer, rows)).order_by(*order, "-priority", "pk")[: MOST_SHOWN + 1])
        self.is_cut_short |= len(found) > MOST_SHOWN
        return found[:MOST_SHOWN]

    def _issued(self) -> list[Entry]:
        start, end = end_of(self.days[0] - DAY), end_of(self.days[-1])
        standing = Task.objects.filter(status__in=[Task.Status.PENDING, Task.Status.COMPLETED])
        tasks = self._first(standing.filter(due_at__gt=start, due_at__lte=end), "due_at")
        if self.today in self.days:
            tasks += self._first(Task.objects.filter(status=Task.Status.PENDING, due_at__lte=start), "-due_at")
        return [Entry(task, task.due_on, task.assignee_service, self._state(task)) for task in tasks]

    def _state(self, task: Task) -> str:
        return "overdue" if task.status == Task.Status.PENDING and task.due_at <= self.now else task.status

    def _planned(self) -> list[Entry]:
        if not self.viewer.has_perm("production.view_taskschedule"):
            return []
        active = TaskSchedule.objects.filter(status=TaskSchedule.Status.ACTIVE, next_on__lte=self.days[-1])
        schedules = self._first(active.exclude(last_on__lt=self.days[0]))
        staffed = still_staffed(schedules)
        return [
            Entry(schedule, day, schedule.assignee_service if schedule.pk in staffed else None, "planned")
            for schedule in schedules
            if schedule.pk in staffed or not self.form.cleaned_data["worker"]
            for day in self.days
            if schedule.will_issue_for(day, self.today)
        ]
