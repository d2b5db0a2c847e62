from typing import Any

from django import forms
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.attachments.evidence.forms import EvidenceInput
from apps.core import clock
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.core.dictionary.groups import TermInput
from apps.core.types.ids import is_id
from apps.farm.production.forms.shared import FarmForm, animal_field, day_field, workers
from apps.farm.production.models import Task, TaskSchedule
from apps.farm.production.queries import animals_of
from apps.farm.production.terms import WORK_TYPES, FarmDuty
from apps.farm.production.work import business_day
from apps.farm.production.workers import workers_at, workers_for
from apps.fulfillment.models import Fulfillment
from apps.places.models import PlaceStatus, Zone


class TermsForm(FarmForm):
    """What may still change once a task is issued."""

    title = like(Task, "title")
    priority = like(Task, "priority")
    due_on = day_field(_("Due on"), initial=lambda: business_day(clock.now()), help_text=_("By midnight in Beijing."))
    instructions = forms.CharField(
        label=_("Instructions"), required=False, max_length=2000, widget=forms.Textarea({"rows": 3})
    )
    photo_required = forms.BooleanField(label=_("It needs a photo or video"), required=False)


class AmendForm(TermsForm):
    prefill = True

    reason = remark_field(_("Reason"), required=True)


# The inputs of a new task that decide who may take it.
DECIDING = ("zone", "duty_code", "animal_asset")


def chosen_so_far(request: HttpRequest) -> dict[str, Any]:
    """The search for a worker sends them along."""
    return {name: request.GET[name] for name in DECIDING if name in request.GET and "choices" in request.GET}


class WorkerForm(FarmForm):
    """It offers those whom the command accepts. It takes any farm worker, so that the command can say why not."""

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["assignee"]
        field.queryset = workers(*FarmDuty.values) if self.is_bound else self.able_workers()

    def able_workers(self) -> QuerySet[User]:
        raise NotImplementedError

    def chosen(self, name: str) -> Any:
        """The row that is chosen so far in another input."""
        field: Any = self.fields.get(name)
        pk = str(self.initial.get(name, ""))
        return field.queryset.filter(pk=pk).first() if field and is_id(pk) else None


class IssueForm(WorkerForm, TermsForm):
    class Media:
        js = ("farm/workers.js",)

    field_order = (
        "zone",
        "duty_code",
        "title",
        "task_type",
        "animal_asset",
        "assignee",
        "priority",
        "plan_start_on",
        "due_on",
        "every_days",
        "last_on",
    )

    task_type = TermInput(WORK_TYPES)
    assignee = like(Task, "assignee_service", required=False)
    plan_start_on = day_field(_("Start on"), required=False)
    every_days = like(TaskSchedule, "every_days", required=False, help_text=_("Leave it empty for a single task."))
    last_on = day_field(_("Repeats until"), required=False)


class BatchTaskForm(IssueForm):
    animal_asset = animal_field()

    def prepare(self) -> None:
        if not animals_of(self.target).exists():
            del self.fields["animal_asset"]

    def open_choices(self) -> dict[str, QuerySet]:
        return {"animal_asset": animals_of(self.target)}

    def able_workers(self) -> QuerySet[User]:
        animal = self.chosen("animal_asset")
        return workers_for(self.target.duty_code, self.target, asset=animal and animal.pk)


class ZoneTaskForm(IssueForm):
    zone = like(Task, "zone", queryset=Zone.objects.filter(status=PlaceStatus.ENABLED))
    duty_code = like(Task, "duty_code")
    shipment = forms.ModelChoiceField(
        Fulfillment.objects.all(),
        label=_("Shipment concerned"),
        required=False,
        help_text=_("Only if it concerns one shipment."),
    )

    def prepare(self) -> None:
        self.fields["assignee"].help_text = _("Choose the zone and the duty first.")

    def able_workers(self) -> QuerySet[User]:
        zone, duty_code = self.chosen("zone"), self.initial.get("duty_code", "")
        if not (zone and duty_code in FarmDuty.values):
            return User.objects.none()
        return workers_at(duty_code, {"farm": zone.farm_id, "zone": zone.pk})


class AssignForm(WorkerForm):
    assignee = like(Task, "assignee_service")
    reason = remark_field(_("Reason"))

    def prepare(self) -> None:
        taken = isinstance(self.target, Task) and self.target.assignee_service_id
        self.fields["reason"].required = bool(taken) and not self.is_bound

    def able_workers(self) -> QuerySet[User]:
        return workers_for(self.target.duty_code, self.target).exclude(pk=self.target.assignee_service_id)


class CompleteForm(CommandForm):
    remark = remark_field()
    evidence = EvidenceInput()
