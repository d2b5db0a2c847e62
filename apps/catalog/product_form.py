"""The one page that makes a product with its variants, stock, freight and pictures."""

from typing import Any

from django import forms
from django.core.files import File
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.attachments.evidence.forms import FilesOrIds
from apps.attachments.rich_text_forms import RichTextInput
from apps.attachments.uploads import Upload, read_upload
from apps.catalog import pack_dates
from apps.catalog.category_forms import CategoryInput
from apps.catalog.models import FreightTemplate, Product, Sku
from apps.catalog.models.products import MAX_IMAGES
from apps.core import clock
from apps.core.commands.forms import CommandForm, like, units_field
from apps.core.errors import BusinessError
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import scoped
from apps.core.types.money import ZERO

MAX_VARIANTS = 50
# Of all pictures together. A larger request is turned away before any form sees it.
MAX_MEGABYTES = 30
ChargeBy = FreightTemplate.ChargeBy


class PicturesInput(forms.Field):
    """Cleans to a list of `Upload`s, in the order in which they were chosen."""

    def __init__(self) -> None:
        hint = _("The first is the cover. Up to 10 JPEG, PNG or WebP files of 10 MB each, and 30 MB in all.")
        checked = {"accept": "image/jpeg,image/png,image/webp", "data-count": MAX_IMAGES, "data-size": MAX_MEGABYTES}
        super().__init__(label=_("Pictures"), required=False, help_text=hint, widget=FilesOrIds(checked))

    def to_python(self, value: Any) -> list[Upload]:
        files: list[File] = value if isinstance(value, list) else []
        if len(files) > MAX_IMAGES:
            raise forms.ValidationError(_("A product has at most %(limit)s pictures.") % {"limit": MAX_IMAGES})
        pictures: dict[str, Upload] = {}
        for file in files:
            try:
                picture = read_upload(file)
            except forms.ValidationError as error:
                raise forms.ValidationError(f"{file.name}: {error.messages[0]}") from None
            pictures.setdefault(picture.sha256, picture)
        return list(pictures.values())


class VariantForm(forms.Form):
    RARE = ("code", "volume")
    DATES = pack_dates.NAMES

    name = like(Sku, "name", label=_("Variant"))
    price = like(Sku, "price", label=_("Price (yuan)"))
    stock = units_field(_("Opening stock"), 0, required=False)
    last_day = pack_dates.last_day_field()
    made_on = pack_dates.made_on_field()
    weight = like(Sku, "weight")
    code = like(Sku, "code")
    volume = like(Sku, "volume")

    def __init__(self, *args: Any, with_stock: bool, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        if not with_stock:
            del self.fields["stock"], self.fields["last_day"], self.fields["made_on"]
        for field in self.fields.values():
            field.widget.attrs["aria-label"] = field.label

    def read_dates(self, product: Product) -> None:
        """Once the product's shelf life is known. Without one the page hides the dates."""
        typed = {name: self.cleaned_data.pop(name, None) for name in self.DATES}
        if not (product.shelf_life_days and self.cleaned_data.get("stock") and any(typed.values())):
            return
        try:
            self.cleaned_data["expire_at"] = pack_dates.read(product, clock.now(), **typed)
            pack_dates.require_fresh(product, self.cleaned_data["expire_at"], clock.now())
        except BusinessError as refusal:
            self.add_error("last_day" if typed["last_day"] else "made_on", refusal.message)

    def has_changed(self) -> bool:
        """A row of spaces is blank too."""
        return any((field.data or "").strip() for field in self)


Variants: Any = forms.formset_factory(
    VariantForm, extra=4, max_num=MAX_VARIANTS, absolute_max=MAX_VARIANTS + 1, validate_max=True
)


class NewProductForm(CommandForm):
    page = "catalog/new_product.html"
    NEW_FREIGHT = ("first_price", "step_price", "charge_by")

    merchant = forms.ModelChoiceField(Merchant.objects.filter(is_active=True), label=_("Merchant"))
    name = like(Product, "name")
    unit_code = like(Product, "unit_code")
    shelf_life_days = like(Product, "shelf_life_days")
    buyer_days = like(Product, "buyer_days")
    pictures = PicturesInput()
    is_listed = like(Product, "is_listed")
    category = CategoryInput()
    description = like(Product, "description")
    details = RichTextInput(label=_("Description with pictures"), required=False)
    freight_template = forms.ModelChoiceField(
        FreightTemplate.objects.select_related("merchant"), label=_("An existing freight template"), required=False
    )
    first_price = like(
        FreightTemplate, "first_price", label=_("Freight for the first piece or kg (yuan)"), min_value=0, required=False
    )
    step_price = like(
        FreightTemplate, "step_price", label=_("For each further one (yuan)"), min_value=0, required=False
    )
    charge_by = forms.ChoiceField(
        label=_("Charged by"),
        choices=[(by.value, by.label) for by in (ChargeBy.COUNT, ChargeBy.WEIGHT)],
        required=False,
    )

    def prepare(self) -> None:
        with_stock = self.actor.has_perm("catalog.adjust_stock")
        self.variants = Variants(
            self.data if self.is_bound else None,
            prefix="skus",
            form_kwargs={"with_stock": with_stock},
            error_messages={"too_many_forms": _("Fill in from 1 to %(limit)s rows.") % {"limit": MAX_VARIANTS}},
        )
        self.initial.update(first_price=ZERO, step_price=ZERO)
        if self.actor.is_merchant_staff:
            del self.fields["merchant"]
        else:
            self._offer_merchants()
        if not self.actor.has_perm("catalog.add_freighttemplate"):
            for name in self.NEW_FREIGHT:
                del self.fields[name]

    def _offer_merchants(self) -> None:
        fields: Any = self.fields
        merchants = fields["merchant"].queryset
        shop, cloud = (scoped(self.actor, merchants, domain).values("pk") for domain in (Domain.SHOP, Domain.CLOUD))
        fields["merchant"].queryset = merchants = merchants.filter(Q(pk__in=shop) | Q(pk__in=cloud))
        # A product never changes hands, so its merchant is filled in only when there is no choice.
        if len(only := merchants[:2]) == 1:
            self.initial["merchant"] = only[0].pk
        fields["freight_template"].label_from_instance = lambda template: f"{template} · {template.merchant}"

    def clean(self) -> None:
        if self.variants.is_valid():
            for row in self.variants:
                row.read_dates(Product(shelf_life_days=self.cleaned_data.get("shelf_life_days")))
        if not self.variants.is_valid():
            raise forms.ValidationError(self.variants.non_form_errors() or _("Correct the variants marked below."))
        values = self.cleaned_data
        if values.get("freight_template") and (values.get("first_price") or values.get("step_price")):
            self.add_error("freight_template", _("Choose a template or enter the freight, not both."))

    def inputs(self) -> dict[str, Any]:
        values = super().inputs()
        if "charge_by" in values:
            typed = {name: values.pop(name) or ZERO for name in ("first_price", "step_price")}
            typed["charge_by"] = values.pop("charge_by") or ChargeBy.COUNT
            values["freight"] = None if values.get("freight_template") else typed
        variants = [row.cleaned_data for row in self.variants if row.has_changed()]
        return {"merchant": self.actor.merchant, **values, "variants": variants}

    def goods_fields(self) -> list[forms.BoundField]:
        dates = ("shelf_life_days", "buyer_days")
        return self._those("merchant", "name", "category", "unit_code", *dates, "pictures", "is_listed")

    def freight_fields(self) -> list[forms.BoundField]:
        templates: Any = self.fields["freight_template"]
        choosable = templates.queryset.exists() or "freight_template" in self.errors
        return self._those(*self.NEW_FREIGHT, *(["freight_template"] if choosable else []))

    def describing_fields(self) -> list[forms.BoundField]:
        return self._those("description", "details")

    def shows_rare_columns(self) -> bool:
        return any(row[name].value() for row in self.variants for name in VariantForm.RARE)

    def _those(self, *names: str) -> list[forms.BoundField]:
        return [self[name] for name in names if name in self.fields]
