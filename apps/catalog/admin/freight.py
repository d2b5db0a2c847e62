from collections import Counter
from typing import Any

from django import forms
from django.contrib import admin
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _
from unfold.admin import TabularInline
from unfold.forms import PaginationInlineFormSet

from apps.catalog.models import FreeFreight, FreightRate, FreightTemplate
from apps.catalog.models.freight import region_list
from apps.core.admin import MasterAdmin
from apps.core.approvals.edits import MASTER_EDIT
from apps.core.commands import Context
from apps.core.display import EMPTY
from apps.core.history.audit import audited_values, write_audit
from apps.places.pickers import RegionsInput
from apps.places.regions import full_name, split_codes

PRICES = ("first", "first_price", "step", "step_price")
MAX_ROWS = 100


class TemplateForm(forms.ModelForm):
    listed_regions = RegionsInput(FreightTemplate, "listed_regions")


class RateForm(forms.ModelForm):
    regions = RegionsInput(FreightRate, "regions")


class FreeForm(forms.ModelForm):
    regions = RegionsInput(FreeFreight, "regions")


class RatesFormSet(PaginationInlineFormSet):
    def clean(self) -> None:
        super().clean()
        kept = [form.cleaned_data for form in self.forms if not form.cleaned_data.get("DELETE")]
        priced = Counter(code for row in kept for code in split_codes(row.get("regions", "")))
        if twice := [full_name(code) for code, rows in priced.items() if rows > 1]:
            raise forms.ValidationError(
                _("%(regions)s: a region can have only one price."), params={"regions": "、".join(twice)}
            )


class RowInline(TabularInline):
    """Rows are part of their template. Orders keep a snapshot, so a row can be removed."""

    extra = 0
    max_num = MAX_ROWS

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return request.user.has_perm("catalog.change_freighttemplate")

    has_add_permission = has_delete_permission = has_view_permission = has_change_permission


class RateInline(RowInline):
    model = FreightRate
    form = RateForm
    formset = RatesFormSet
    fields = ("regions", *PRICES)


class FreeInline(RowInline):
    model = FreeFreight
    form = FreeForm
    fields = ("regions", "min_measure", "min_amount")


@admin.register(FreightTemplate)
class FreightTemplateAdmin(MasterAdmin):
    list_display: Any = ("name", "merchant", "charge_by", *PRICES, "delivery_rule")
    list_filter = ("charge_by",)
    search_fields: Any = ("name", "merchant__name")
    form = TemplateForm
    fieldsets: Any = (
        (None, {"fields": ("merchant", "name", "charge_by", "delivery_rule", "listed_regions")}),
        (_("Default price"), {"fields": (PRICES[:2], PRICES[2:])}),
    )
    autocomplete_fields: Any = ("merchant",)
    fixed_after_creation: tuple[str, ...] = ("merchant", "charge_by")
    inlines = (RateInline, FreeInline)
    record_template = "catalog/freight_template.html"
    sections: Any = ((_("Details"), ("name", "merchant", "charge_by", "delivery_rule", "listed")),)
    other_details = False

    @admin.display(description=_("listed regions"))
    def listed(self, row: FreightTemplate) -> str:
        return region_list(row.listed_regions) or EMPTY

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        super().save_formset(request, form, formset, change)
        ctx = Context.from_request(request, "admin", operation=MASTER_EDIT)
        for row in formset.deleted_objects:
            before = audited_values(type(row).objects.get(pk=row.pk))
            write_audit(ctx, row, before, dict.fromkeys(before))
            row.delete()
        ctx.flush()
