"""Any list of the admin or the portal, as its filters and order show it, to xlsx."""

from collections.abc import Callable, Iterator
from html import unescape
from operator import attrgetter
from typing import Any

from django.contrib import admin
from django.contrib.admin.exceptions import DisallowedModelAdminLookup
from django.contrib.admin.options import IncorrectLookupParameters
from django.db import models
from django.http import HttpRequest, QueryDict
from django.utils.html import strip_tags
from django.utils.safestring import SafeString
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _

from apps.core import display, errors
from apps.core.admin import merchants
from apps.core.commands import Context, command
from apps.core.errors import BusinessError
from apps.core.operations.models import Operation
from apps.core.operations.running import Worker, enqueue
from apps.core.records import bulk
from apps.core.types.fields import RateField, RefField

EXPORT = "core.export_lists"
MAX_ROWS = 500_000


def list_page(user: Any, label: str) -> tuple[Any, Any]:
    """The page on which this person sees a model, and a request of theirs for it."""
    request: Any = HttpRequest()
    site: Any = merchants.site if user.is_merchant_staff else admin.site
    request.user, request.method, request.current_app = user, "GET", site.name
    page = next((page for page in site._registry.values() if page.opts.label_lower == label.lower()), None)
    if page is None or not page.exported:
        raise errors.not_found()
    if not (site.has_permission(request) and page.has_view_permission(request)):
        raise errors.forbidden()
    return page, request


def listed_rows(page: Any, request: Any, query: str) -> models.QuerySet:
    request.GET = QueryDict(query, mutable=True)
    request.GET.pop("p", None)
    try:
        return page.get_changelist_instance(request).queryset
    except (IncorrectLookupParameters, DisallowedModelAdminLookup, OverflowError):
        raise errors.invalid(_("This list has no such filter.")) from None


def _require_size(count: int) -> None:
    if count > MAX_ROWS:
        message = _("An export may have at most %(limit)s rows. Narrow the filter.") % {"limit": f"{MAX_ROWS:,}"}
        raise BusinessError("EXPORT_TOO_LARGE", message, status=413)


@command("SYS_EXPORT", label=_("Export"), perm=EXPORT, in_admin=False)
def start_export(ctx: Context, *, model: str, query: str = "") -> Operation:
    page, request = list_page(ctx.user, model)
    count = listed_rows(page, request, query).order_by()[: MAX_ROWS + 1].count()
    _require_size(count)
    return enqueue(ctx, Operation.Type.EXPORT, page.opts.label_lower, rows=count, arguments={"query": query})


def _plain(value: Any) -> Any:
    if isinstance(value, SafeString):
        value = unescape(strip_tags(value)).strip()
    if isinstance(value, bool):
        return _("Yes") if value else _("No")
    return None if value == display.EMPTY else value


def _reader(column: Any) -> Callable[[Any], Any]:
    """Numbers and days keep their type, to be summed and sorted. All else is the text that the list shows."""
    field = getattr(column, "field", None)
    is_number = isinstance(field, models.DecimalField | models.IntegerField) and not field.choices
    is_day = type(field) is models.DateField
    if field and ((is_number and not isinstance(field, RateField | RefField)) or is_day or field.is_relation):
        return attrgetter(field.name)
    return lambda row: _plain(column(row))


def export(worker: Worker) -> None:
    if not start_export.permits(worker.user):
        raise errors.forbidden()
    page, request = list_page(worker.user, worker.operation.target_type)
    rows = listed_rows(page, request, worker.operation.arguments["query"])
    ids = list(rows.values_list("pk", flat=True)[: MAX_ROWS + 1])
    _require_size(len(ids))
    columns = [page.column(request, name) for name in page.exported]
    readers = [_reader(column) for column in columns]

    def cells() -> Iterator[list[Any]]:
        written = 0
        for chunk in bulk.chunks(ids):
            found = {row.pk: row for row in page.get_queryset(request).filter(pk__in=chunk).order_by()}
            yield from ([read(found[pk]) for read in readers] for pk in chunk if pk in found)
            written += len(found)
            worker.count(written)

    worker.count(0, progress_total=len(ids), current_step=_("Writing the rows"))
    worker.keep_table(
        page.opts.verbose_name_plural, [capfirst(column.short_description) for column in columns], cells()
    )
    worker.finish(_("Rows exported: %(count)s.") % {"count": worker.operation.success_count})
