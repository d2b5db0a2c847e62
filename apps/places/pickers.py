"""Admin inputs that find regions by name."""

from typing import Any

from django import forms
from django.contrib import admin
from django.contrib.admin.widgets import AutocompleteMixin
from django.db import models
from django.http import HttpRequest, JsonResponse
from django.urls import reverse

from apps.places import regions

SHOWN = 50


def region_choices(request: HttpRequest) -> JsonResponse:
    wanted = request.GET.get("level")
    found = [code for code in regions.search(request.GET.get("term", "")[:50]) if wanted in (None, regions.level(code))]
    return JsonResponse({"results": [{"id": code, "text": regions.full_name(code)} for code in found[:SHOWN]]})


class DistrictSelect(AutocompleteMixin, forms.Select):
    """Renders only what is chosen; the rest is searched for."""

    query = f"?level={regions.DISTRICT}"

    def get_url(self) -> str:
        return reverse("region-choices") + self.query

    def optgroups(self, name: str, value: Any, attrs: Any = None) -> list[Any]:
        codes = value if self.allow_multiple_selected else ["", *filter(None, value)]
        return [(None, [self.create_option(name, code, regions.full_name(code), bool(code), 0) for code in codes], 0)]


class RegionsSelect(DistrictSelect, forms.SelectMultiple):
    query = ""


class DistrictInput(forms.ChoiceField):
    def __init__(self, column: Any, **options: Any) -> None:
        super().__init__(widget=DistrictSelect(column, admin.site), required=not column.blank, **options)

    def valid_value(self, value: str) -> bool:
        return value in regions.names() and regions.level(value) == regions.DISTRICT


class RegionsInput(forms.MultipleChoiceField):
    """Regions of any level, for a column that lists codes."""

    def __init__(self, model: type[models.Model], name: str) -> None:
        column: Any = model._meta.get_field(name)
        widget = RegionsSelect(column, admin.site)
        super().__init__(
            widget=widget, label=column.verbose_name, required=not column.blank, help_text=column.help_text
        )

    def prepare_value(self, value: Any) -> Any:
        return regions.split_codes(value) if isinstance(value, str) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def valid_value(self, value: str) -> bool:
        return value in regions.names()

    def clean(self, value: Any) -> str:
        return ",".join(sorted(set(super().clean(value))))
