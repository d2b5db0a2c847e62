"""The merchants' site: the same commands as the admin, on pages that show only what they name."""

import re
from collections.abc import Callable, Collection, Sequence
from typing import Any

from django.contrib import admin, messages
from django.contrib.admin.options import IncorrectLookupParameters
from django.core.exceptions import PermissionDenied
from django.db import models
from django.http import Http404, HttpRequest, HttpResponseBase
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import URLPattern, path
from django.utils import timezone
from django.utils.text import capfirst
from django.utils.translation import gettext as _
from unfold.sites import UnfoldAdminSite

from apps.core import clock, display, phones
from apps.core.admin import dialogs
from apps.core.admin.master import MasterAdmin
from apps.core.admin.records import RecordAdmin
from apps.core.admin.timeline import Entry, merchant_timeline
from apps.core.commands import Command
from apps.core.large_tables import count_up_to
from apps.core.spreadsheets.writing import download

MAX_EXPORT_ROWS = 20_000
COMPARISON = re.compile(r"__(exact|in|gte|lt|isnull|isempty)\Z")


class MerchantSite(UnfoldAdminSite):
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
    # The columns of the list's xlsx download, if it has one.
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
    fields: Any = None
    fieldsets: Any = None
    inlines: Any = ()
    other_details = False
    change_list_template = "portal/list.html"

    def offers(self, command: Command[..., Any]) -> bool:
        return command in self.commands

    def shown(self) -> set[str]:
        return {*self.list_display, *(name for _title, names in self.sections for name in names)}

    def lookup_allowed(self, lookup: str, value: str, request: HttpRequest | None = None) -> bool:
        """Filtering by a hidden column would give its value away, one guess at a time."""
        filters = [entry[0] if isinstance(entry, tuple) else entry for entry in self.list_filter]
        column = COMPARISON.sub("", lookup)
        return column in {*filters, *self.shown()} or any(lookup in queue.lookups for queue in self.queues)

    def snapshot_fields(self) -> list[str]:
        return []

    def history(self, request: HttpRequest, row: Any) -> list[Entry]:
        return merchant_timeline(row, request.user, self.shown())

    def record_context(self, request: HttpRequest, row: Any) -> dict[str, Any]:
        rejection = self.rejection_field and row.status == "rejected" and getattr(row, self.rejection_field)
        return {"rejection": rejection, **super().record_context(request, row)}

    def get_list_display(self, request: HttpRequest) -> list[Any]:
        def buttons(row: Any) -> str:
            offered = dialogs.buttons(self, request, row, come_back=True)
            return render_to_string("portal/row_buttons.html", {"buttons": offered})

        buttons.short_description = ""  # type: ignore[attr-defined]
        return [*super().get_list_display(request), *([buttons] if self.row_buttons else [])]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        page = {
            "queues": self.waiting(request),
            "export_url": self.exported and f"{display.admin_url(self, 'export')}?{request.GET.urlencode()}",
        }
        return super().changelist_view(request, {**page, **(extra_context or {})})

    def get_urls(self) -> list[URLPattern]:
        name = f"{self.opts.app_label}_{self.opts.model_name}_export"
        export = path("export/", self.admin_site.admin_view(self.export_view), name=name)
        return [*([export] if self.exported else []), *super().get_urls()]

    def export_view(self, request: HttpRequest) -> HttpResponseBase:
        """The list as it is filtered, searched and ordered."""
        if not self.has_view_permission(request):
            raise PermissionDenied
        try:
            listed = self.get_changelist_instance(request)
        except (IncorrectLookupParameters, OverflowError):
            raise Http404 from None
        if count_up_to(listed.queryset, MAX_EXPORT_ROWS) > MAX_EXPORT_ROWS:
            message = _("A download holds at most %(limit)s rows. Filter the list first.")
            messages.error(request, message % {"limit": MAX_EXPORT_ROWS})
            return redirect(f"{display.admin_url(self, 'changelist')}?{request.GET.urlencode()}")
        columns = [self._column(request, name) for name in self.exported]
        return download(
            f"{self.opts.verbose_name_plural} {timezone.localdate(clock.now())}.xlsx",
            [capfirst(column.short_description) for column in columns],
            ([self._cell(request, row, name) for name in self.exported] for row in listed.queryset),
        )

    def _cell(self, request: HttpRequest, row: Any, name: str) -> Any:
        """Numbers stay numbers, so that they can be summed."""
        if method := getattr(self, name, None):
            return display.computed(request, method)(row)
        value = getattr(row, f"get_{name}_display", lambda: getattr(row, name))()
        return value if phones.may_see(request.user) else phones.mask(value, name)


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
