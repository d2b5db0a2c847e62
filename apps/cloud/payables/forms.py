from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import UploadInput
from apps.cloud.payables.adjusting import ACTIONS, PayableTarget, target_of
from apps.cloud.payables.models import Charge
from apps.cloud.supply.models import Party, Supply
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.core.types.money import ZERO


def agreed_charges(supply: Supply) -> list[str]:
    agreed = supply.responsibility_snapshot
    return [kind for kind in Charge.Kind.values if agreed.get(f"{kind}_responsible_party") == Party.MERCHANT]


class ChargeForm(CommandForm):
    kind = like(Charge, "kind")
    amount = like(Charge, "amount")
    reason = remark_field(_("Reason, which the merchant sees"), required=True)

    def prepare(self) -> None:
        if self.target:
            field: Any = self.fields["kind"]
            field.choices = [(kind, Charge.Kind(kind).label) for kind in agreed_charges(self.target.supply)]
            field.help_text = self.target.supply.responsibility_snapshot.get("deduction_rules", "")


class ResolutionForm(CommandForm):
    waived = like(Charge, "amount", label=_("Charges to waive"), required=False, min_value=ZERO)
    reason = remark_field(_("Answer to the merchant"), required=True)

    def prepare(self) -> None:
        if self.target:
            hint = _("%(charged)s was charged. Leave this empty if the amount stands.")
            self.fields["waived"].help_text = hint % {"charged": PayableTarget(self.target).charged}


class AdjustmentForm(CommandForm):
    page = "payables/adjustment_request.html"

    action = forms.ChoiceField(label=_("Adjustment"), choices=list(ACTIONS.items()))
    reason = remark_field(_("Reason"), required=True)
    evidence = remark_field(_("Evidence, such as a bank reference"), required=True)
    file = UploadInput(label=_("File"), allow_pdf=True, required=False)

    def prepare(self) -> None:
        if self.target:
            plans = target_of(self.target).plans()
            self.previews = [(ACTIONS[action], plan) for action, plan in plans.items()]
            field: Any = self.fields["action"]
            field.choices = [("", ""), *((action, ACTIONS[action]) for action in plans)]
