from typing import Any

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Product
from apps.core.commands.forms import CommandForm, like, remark_field
from apps.trace.models import Archive, ArchiveVersion


def products_for(archive: Archive) -> QuerySet[Product]:
    return Product.objects.filter(profile__farm=archive.production_batch.farm_id)


class VersionForm(CommandForm):
    title = like(ArchiveVersion, "title")
    summary = remark_field(_("A few words for its readers"))
    product = forms.ModelChoiceField(
        Product.objects.none(),
        label=_("Sold as"),
        required=False,
        help_text=_("A product whose agriculture profile names this farm. This becomes its current trace archive."),
    )

    def prepare(self) -> None:
        if not self.target:
            return
        product: Any = self.fields["product"]
        product.queryset = products_for(self.target)
        self.initial["title"] = self.target.production_batch.name
        if last := self.target.versions.order_by("version_no").last():
            sold_as = last.linked(Product).values_list("pk", flat=True).first()
            self.initial.update(title=last.title, summary=last.public_snapshot["summary"], product=sold_as)
