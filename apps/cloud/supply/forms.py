from copy import deepcopy
from typing import Any

from django import forms
from django.db.models import Count, Sum
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.cloud.supply.models import Delivery, Party, Supply, SupplyMaterial
from apps.core.commands.forms import CommandForm, like, remark_field, units_field
from apps.places.models import PlaceStatus, Warehouse, WarehouseLocation

MAX_OFFERS = 10


class TermsForm(CommandForm):
    prefill = True

    supply_price = like(Supply, "supply_price")
    proposed_qty = like(Supply, "proposed_qty", min_value=1)
    remark = remark_field()


class ApplicationForm(TermsForm):
    field_order = ("sku",)

    sku = forms.ModelChoiceField(Sku.enabled().filter(stock_source=Sku.StockSource.NORMAL), label=_("Source SKU"))


class ManyApplicationsForm(CommandForm):
    page = "cloud/supply_many.html"
    ends_on_list = True
    COLUMNS = ("sku", "supply_price", "proposed_qty")

    remark = remark_field()

    def prepare(self) -> None:
        for row in range(MAX_OFFERS):
            for name in self.COLUMNS:
                field = self.fields[f"{name}_{row}"] = deepcopy(ApplicationForm.base_fields[name])
                field.required = False

    def rows(self) -> list[list[forms.BoundField]]:
        return [[self[f"{name}_{row}"] for name in self.COLUMNS] for row in range(MAX_OFFERS)]

    def shared(self) -> list[forms.BoundField]:
        return [self[name] for name in self.base_fields]

    def clean(self) -> None:
        for row in self.rows():
            if any(field.data for field in row):
                for field in row:
                    if not field.data:
                        self.add_error(field.name, field.field.error_messages["required"])

    def inputs(self) -> dict[str, Any]:
        values = super().inputs()
        offers = [{name: values.pop(f"{name}_{row}") for name in self.COLUMNS} for row in range(MAX_OFFERS)]
        return {**values, "offers": [offer for offer in offers if offer["sku"]]}


class AuditForm(CommandForm):
    page = "cloud/supply_audit.html"
    prefill = True

    approved_qty = like(Supply, "approved_qty", min_value=1)
    warehouse = forms.ModelChoiceField(
        Warehouse.objects.filter(status=PlaceStatus.ENABLED), label=_("Receiving warehouse")
    )
    after_sale_days = like(Supply, "after_sale_days")
    shipping_responsible_party = like(Supply, "shipping_responsible_party")
    quality_responsible_party = like(Supply, "quality_responsible_party")
    after_sale_responsible_party = like(Supply, "after_sale_responsible_party")
    delivery_days = units_field(
        _("Days to deliver"), max_value=365, required=False, help_text=_("Leave empty for no deadline.")
    )
    unit_charge = like(
        Supply, "unit_charge", min_value=0, required=False, help_text=_("Deducted from the merchant's payables.")
    )
    deduction_rules = remark_field(_("Agreed deadlines and deductions"))
    remark = remark_field(_("Review remark"))

    def prepare(self) -> None:
        self.initial.update(approved_qty=self.target.proposed_qty, remark="")
        if self.target.source_type == Supply.SourceType.PLATFORM:
            self.initial.update(quality_responsible_party=Party.PLATFORM, after_sale_responsible_party=Party.PLATFORM)

    def merchant_record(self) -> dict[str, Any]:
        earlier = Supply.objects.filter(merchant=self.target.merchant_id, approved_qty__gt=0)
        sums = {name: Sum(f"{name}_qty", default=0) for name in ("accepted", "rejected", "shortage")}
        return earlier.aggregate(count=Count("pk"), **sums)

    def materials(self) -> Any:
        return self.target.materials.filter(status__in=SupplyMaterial.LIVE).order_by("pk")

    def earlier_supplies(self) -> Any:
        return Supply.objects.filter(source_sku_value=self.target.source_sku_value_id, approved_qty__gt=0).order_by(
            "-pk"
        )[:5]


class DispatchForm(CommandForm):
    quantity = units_field(_("Quantity sent"))
    carrier = like(Delivery, "carrier")
    tracking_no = like(Delivery, "tracking_no")
    evidence = like(Delivery, "evidence")

    def prepare(self) -> None:
        self.initial["quantity"] = self.target.undispatched_qty


class VerdictForm(CommandForm):
    accepted_qty = units_field(_("Accepted"), 0)
    rejected_qty = units_field(_("Refused"), 0, initial=0)
    pending_qty = units_field(_("Awaiting inspection"), 0, initial=0)
    location = forms.ModelChoiceField(
        WarehouseLocation.objects.filter(status=PlaceStatus.ENABLED), label=_("Warehouse location"), required=False
    )
    remark = remark_field()

    def prepare(self) -> None:
        location: Any = self.fields["location"]
        location.queryset = location.queryset.filter(warehouse=self.target.supply.warehouse_id)
        is_delivery = isinstance(self.target, Delivery)
        self.initial["accepted_qty"] = self.target.dispatched_qty if is_delivery else self.target.pending_inspection_qty
