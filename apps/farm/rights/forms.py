from django import forms
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.core import clock
from apps.core.commands.forms import CommandForm, ReasonForm, id_field, like, remark_field, units_field
from apps.core.display import money
from apps.core.types.quantities import THOUSANDTH, show_quantity
from apps.farm.rights import allocating, refunding
from apps.farm.rights.models import Allocation, RightRefund
from apps.farm.rights.units import label_with_unit
from apps.orders.holding import pay_now_field


class OrderPlanForm(CommandForm):
    plan_id = id_field(_("Plan on offer"))
    plan_version = id_field(_("version"), required=False, help_text=_("Refuse unless the plan still has this version."))
    pay_now = pay_now_field()


class CapacityForm(CommandForm):
    prefill = True

    sale_capacity = units_field(capfirst(_("sale capacity")))

    def prepare(self) -> None:
        self.fields["sale_capacity"].help_text = _("%(count)s orders hold a place now.") % {
            "count": self.target.sold_qty
        }


class ChooseAssetForm(CommandForm):
    page = "farm/allocate.html"

    def prepare(self) -> None:
        # Any asset of the right sort: the command names the reason if it will not do.
        model = self.target.allocation_model().suitable(self.target.rule_snapshot, clock.now()).model
        self.fields["asset"] = forms.ModelChoiceField(model.objects.all(), label=capfirst(model._meta.verbose_name))


class ReserveForm(ChooseAssetForm):
    start_at = like(Allocation, "start_at", required=False)


class ReplaceForm(ChooseAssetForm):
    reason = remark_field(_("Reason"), required=True)


class ConfirmForm(CommandForm):
    token = forms.CharField(max_length=64, required=False, widget=forms.HiddenInput)
    right_version = forms.IntegerField(required=False, widget=forms.HiddenInput)

    def prepare(self) -> None:
        self.initial["right_version"] = self.target.right.version
        if self.target.reserved_by_id == self.actor.pk:
            self.initial["token"] = allocating.reservation_token(self.target)


class DelayForm(CommandForm):
    days = units_field(_("Days later"), max_value=allocating.MAX_DELAY_DAYS)
    extend_term = forms.BooleanField(label=_("Extend the term too, at no charge"), required=False)
    reason = remark_field(_("Reason"), required=True)


class GiveUpForm(CommandForm):
    quantity = forms.DecimalField(label=_("Quantity to give up"), min_value=THOUSANDTH, max_digits=14, decimal_places=3)
    reason = remark_field(_("Reason"), required=True)

    def prepare(self) -> None:
        left = show_quantity(self.target.remaining_qty, self.target.promised_unit)
        label_with_unit(self.fields["quantity"], self.target.promised_unit)
        self.fields["quantity"].help_text = _("Up to %(left)s.") % {"left": left}


class EndEarlyForm(ReasonForm):
    def prepare(self) -> None:
        if refunding.is_possible(self.target, RightRefund.Kind.END_EARLY):
            quote = refunding.quote(self.target, RightRefund.Kind.END_EARLY, clock.now())
            left = show_quantity(quote.quantity, self.target.promised_unit)
            text = _("As of now: %(amount)s for %(days)s days not served and %(left)s given up.")
            values = {"amount": money(quote.amount), "days": quote.unserved_days, "left": left}
            self.fields["reason"].help_text = text % values
