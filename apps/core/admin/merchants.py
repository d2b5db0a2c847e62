"""The merchants' site: the same commands as the admin, on pages that show only what they name."""

import re
from collections.abc import Callable, Collection, Sequence
from functools import cached_property
from typing import Any

from django.contrib import admin
from django.db import models
from django.http import HttpRequest

from apps.core import display
from apps.core.admin import buttons
from apps.core.admin.master import MasterAdmin
from apps.core.admin.records import RecordAdmin
from apps.core.admin.timeline import Entry, merchant_timeline
from apps.core.commands import Command
from apps.core.site import Site

COMPARISON = re.compile(r"__(exact|in|gte|lt|isnull|isempty)\Z")


class MerchantSite(Site):
    settings_name = "UNFOLD_PORTAL"
    index_template = "portal/home.html"

    def has_permission(self, request: HttpRequest) -> bool:
        user: Any = request.user
        return bool(user.is_active and user.is_merchant_staff)


site = MerchantSite("merchant")


def merchant_page(model: type[models.Model]) -> Callable[[Any], Any]:
    def register(page: Any) -> Any:
        site.register(model, page)
        return page

    return register


def shown_while(model: type[models.Model], name: str, statuses: Collection[str]) -> Any:
    """A column about a buyer. Once a delivery is over, the merchant has no more need to know whom it went to."""

    @admin.display(description=model._meta.get_field(name).verbose_name)  # type: ignore[union-attr]
    def column(page: Any, row: Any) -> str:
        return (row.status in statuses and getattr(row, name)) or display.EMPTY

    column.__name__ = name
    return column


class MerchantPage(RecordAdmin):
    """A column, filter or command that is added to the model later stays off the page until it is named here."""

    commands: Collection[Command[..., Any]] = ()
    # The columns of the list's xlsx file, if it has one.
    exported: Sequence[str] = ()
    # Whether each row of the list has its buttons. Their conditions must then need no query.
    row_buttons = False
    # A sentence above the list, on what it is for.
    explanation: Any = ""
    # The column of a reviewer's remark. It is meant for the merchant only when it explains a rejection.
    rejection_field = ""

    # A page may build on an admin class for its methods, but takes none of these from it.
    list_display: Any = ()
    list_filter: Any = ()
    search_fields: Any = ()
    sections: Any = ()
    queues: Any = ()
    totals: Any = ()
    more_columns: Any = ()
    fields: Any = None
    fieldsets: Any = None
    inlines: Any = ()
    other_details = False

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys((*self.list_display, *self.exported)))

    def places(self) -> list[str]:
        return []

    def offers(self, command: Command[..., Any]) -> bool:
        return command in self.commands

    def shown(self) -> set[str]:
        return {*self.list_display, *(name for _title, names in self.sections for name in names)}

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Filtering by a hidden column would give its value away, one guess at a time."""
        filters = [getattr(entry, "parameter_name", entry) for entry in self.list_filter]
        return COMPARISON.sub("", lookup) in {*filters, *self.shown()}

    def snapshot_fields(self) -> list[str]:
        return []

    def history(self, request: HttpRequest, row: Any) -> list[Entry]:
        return merchant_timeline(row, request.user, self.shown())

    def record_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        rejection = self.rejection_field and row.status == "rejected" and getattr(row, self.rejection_field)
        return {"rejection": rejection, **super().record_context(request, row)}

    def buttons_in_list(self, request: HttpRequest, row: Any) -> list[buttons.Button]:
        return buttons.offered(self, request, row, come_back=True) if self.row_buttons else []


class MerchantEditPage(MerchantPage, MasterAdmin):
    """Master data. Its form has only the named `fields` or `fieldsets`, and a new row is the merchant's own."""

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        assert self.fields or self.fieldsets
        base: Any = super().get_form(request, obj, **kwargs)
        if obj or not hasattr(self.model, "merchant"):
            return base

        class Own(base):
            def __init__(self, *args: Any, **options: Any) -> None:
                super().__init__(*args, **options)
                self.instance.merchant = request.user.merchant  # type: ignore[union-attr]

        return Own
