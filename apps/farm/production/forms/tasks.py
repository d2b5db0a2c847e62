from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.forms import EvidenceInput
from apps.core import clock
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.core.dictionary.groups import TermInput
from apps.farm.production.forms.shared import FarmForm, animal_field, day_field, workers
from apps.farm.production.models import Task, TaskSchedule
from apps.farm.production.queries import animals_of
from apps.farm.production.terms import WORK_TYPES, FarmDuty
from apps.farm.production.work import business_day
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


class IssueForm(TermsForm):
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
        return {"assignee": workers(self.target.duty_code), "animal_asset": animals_of(self.target)}


class ZoneTaskForm(IssueForm):
    zone = like(Task, "zone", queryset=Zone.objects.filter(status=PlaceStatus.ENABLED))
    duty_code = like(Task, "duty_code")
    shipment = forms.ModelChoiceField(
        Fulfillment.objects.all(),
        label=_("Shipment concerned"),
        required=False,
        help_text=_("Only if it concerns one shipment."),
    )

    def open_choices(self) -> dict[str, QuerySet]:
        return {"assignee": workers(*FarmDuty.values)}


class AssignForm(FarmForm):
    assignee = like(Task, "assignee_service")
    reason = remark_field(_("Reason"))

    def open_choices(self) -> dict[str, QuerySet]:
        return {"assignee": workers(self.target.duty_code)}


class CompleteForm(CommandForm):
    remark = remark_field()
    evidence = EvidenceInput()
