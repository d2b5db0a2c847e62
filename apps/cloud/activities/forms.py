from decimal import Decimal
from functools import cached_property
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import UploadInput
from apps.catalog.models import Sku
from apps.cloud.activities import outlets, sources
from apps.cloud.activities.models import Activity, ActivityProduct, ActivitySku
from apps.cloud.activities.queries import lowest_price_alone, publish_blockers
from apps.cloud.supply.models import Supply
from apps.cloud.supply.queries import with_free_qty
from apps.core import clock
from apps.core.commands.forms import CommandForm, like
from apps.core.types.money import FEN, ZERO
from apps.places.models import PlaceStatus
from apps.places.models.pickup_points import PickupPoint


class ScheduleForm(CommandForm):
    prefill = True

    name = like(Activity, "name")
    preview_at = like(Activity, "preview_at", help_text=_("Leave empty to show it as soon as it is published."))
    start_at = like(Activity, "start_at", help_text=_("Beijing time."))
    end_at = like(Activity, "end_at")
    payment_timeout_minutes = like(Activity, "payment_timeout_minutes")
    choice_days_default = like(Activity, "choice_days_default")
    requires_verified_phone = like(Activity, "requires_verified_phone")


class CopyForm(ScheduleForm):
    def prepare(self) -> None:
        self.initial.update(preview_at=None, start_at=None, end_at=None)


class DisplayForm(CommandForm):
    prefill = True

    display_title = like(ActivityProduct, "display_title")
    cover_image = like(ActivityProduct, "cover_image", widget=forms.HiddenInput)
    cover = UploadInput(label=_("New cover"), required=False)
    choice_days = like(ActivityProduct, "choice_days")


class DispositionsForm(CommandForm):
    prefill = True

    supports_shipping = like(
        ActivityProduct,
        "supports_shipping",
        help_text=_("The buyer pays freight by the product's template, as it is at publishing."),
    )
    supports_pickup = like(ActivityProduct, "supports_pickup")
    pickup_days = like(ActivityProduct, "pickup_days", required=False, help_text=_("1 to 30, from the buyer's choice."))
    pickup_points = forms.ModelMultipleChoiceField(
        PickupPoint.objects.filter(status=PlaceStatus.ENABLED).order_by("district_code", "pk"),
        label=_("Pickup points"),
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def prepare(self) -> None:
        self.initial["pickup_points"] = list(self.target.pickup_points.all())


class RulesForm(CommandForm):
    prefill = True

    activity_unit_price = like(ActivitySku, "activity_unit_price")
    activity_qty = like(ActivitySku, "activity_qty", min_value=1)
    per_user_limit = like(ActivitySku, "per_user_limit", min_value=1)
    settlement_mode = like(ActivitySku, "settlement_mode")
    user_profit_rate = like(ActivitySku, "user_profit_rate", help_text=_("The platform keeps the rest."))
    buyback_rate = like(
        ActivitySku, "buyback_rate", min_value=FEN, help_text=_("Of the flash price, for unsold units.")
    )
    expected_sale_days = like(ActivitySku, "expected_sale_days")
    maturity_resolution_days = like(ActivitySku, "maturity_resolution_days")
    secondary_after_sale_days = like(ActivitySku, "secondary_after_sale_days")


class AddSkuForm(RulesForm):
    field_order = ("supply",)

    supply = forms.ModelChoiceField(Supply.objects.filter(cloud_available_qty__gt=0), label=_("Supply"))

    def prepare(self) -> None:
        field: Any = self.fields["supply"]
        label = _("%(supply)s, %(units)s available")
        field.queryset = with_free_qty(field.queryset).filter(free__gt=0)
        field.label_from_instance = lambda row: label % {"supply": row, "units": f"{row.free} {row.unit_code}"}


class PublishForm(CommandForm):
    page = "cloud/publish.html"

    same_goods = forms.BooleanField(
        label=_("These are the same goods: a shop order for either may be filled with the other"), required=False
    )

    def prepare(self) -> None:
        self.offers = list(self.target.skus.select_related("supply").order_by("pk"))
        for offer in self.offers:
            suggested = outlets.suggest(offer)
            self.fields[f"resale_{offer.pk}"] = forms.ModelChoiceField(
                outlets.candidates(offer, outlets.RESALE),
                label=_("Resale SKU"),
                required=False,
                initial=suggested.resale_sku,
                help_text=_("Leave empty to create one."),
            )
            self.fields[f"price_{offer.pk}"] = like(
                Sku, "price", label=_("Price of a new resale SKU"), initial=offer.source_snapshot["price"]
            )
            self.fields[f"buyback_{offer.pk}"] = forms.ModelChoiceField(
                outlets.candidates(offer, outlets.BUYBACK),
                label=_("Buyback SKU"),
                required=False,
                initial=suggested.buyback_sku,
                help_text=_("Leave empty to create one."),
            )

    def inputs(self) -> dict[str, Any]:
        chosen = {offer.pk: self._outlets(offer) for offer in self.offers}
        return {"chosen": chosen, "same_goods": self.cleaned_data["same_goods"]}

    def _outlets(self, offer: ActivitySku) -> outlets.Outlets:
        if not self.is_bound:
            return outlets.suggest(offer)
        return outlets.Outlets(
            *(self.cleaned_data.get(f"{name}_{offer.pk}") for name in ("resale", "buyback", "price"))
        )

    @cached_property
    def blockers(self) -> list[str]:
        return list(publish_blockers(self.target, self.offers, clock.now()))

    def worst_case_cash(self) -> Decimal:
        return sum((offer.worst_case_cash for offer in self.offers), ZERO)

    def cards(self) -> list[dict[str, Any]]:
        return [
            {
                "offer": offer,
                "fields": [self[f"{name}_{offer.pk}"] for name in ("resale", "price", "buyback")],
                "resale_price": self._outlets(offer).resale_price(offer),
                "lowest_price": lowest_price_alone(offer.supply),
                "source_changed": sources.find_source(offer)[0] == ActivitySku.Sync.CHANGED,
            }
            for offer in self.offers
        ]

    def unshipped(self) -> list[ActivityProduct]:
        return list(self.target.products.filter(supports_shipping=False).order_by("pk"))

    def confirmation(self) -> list[forms.BoundField]:
        """Asked only of someone who has chosen a resale SKU that sells other goods."""
        mixes = any(outlets.sells_other_goods(offer, self._outlets(offer)) for offer in self.offers)
        return [self["same_goods"]] if mixes else []
