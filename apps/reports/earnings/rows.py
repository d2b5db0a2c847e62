"""The entries behind a figure of earnings, as a page or a file."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from django.apps import apps
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpRequest, HttpResponseBase
from django.utils.translation import gettext_lazy as _

from apps.cloud.payables.models import Payable
from apps.core import links
from apps.core.display import EMPTY, admin_for, link_to, moment
from apps.core.records import bulk
from apps.core.spreadsheets.writing import download
from apps.core.types.money import ZERO
from apps.orders.models import AfterSale, Order
from apps.reports.earnings.book import Entries
from apps.reports.earnings.entries import Entry
from apps.reports.earnings.items import Item
from apps.reports.earnings.report import records
from apps.reports.pages import PER_PAGE, render

MOST_EXPORTED = 100_000
HEADERS = (_("Time"), _("Item"), _("Product"), _("Source record"), _("Merchant"), _("Batch"))
# A merchant knows who it is, and batches are not for its eyes.
FOR_MERCHANTS = 4
TO_PAYABLES = {Order: "cloud_order_item__order", AfterSale: "cloud_order_item__order__after_sales"}


def entries_page(request: HttpRequest, entries: Entries, sign: int, **context: Any) -> HttpResponseBase:
    """`sign` turns the entries into the figure's own direction, so that a cost is positive."""
    width = FOR_MERCHANTS if getattr(request.user, "merchant_id", None) else len(HEADERS)
    is_too_long = len(entries) > MOST_EXPORTED
    if "xlsx" in request.GET and not is_too_long:
        lines = (
            (entry.at, *(cell and str(cell) for cell in cells[: width - 1]), ZERO + sign * entry.amount)
            for chunk in bulk.chunks(entries[0 : len(entries)])
            for entry, cells in _described(request, chunk)
        )
        return download(f"{context['title']}.xlsx", (*HEADERS[:width], _("Yuan")), lines)

    def shown(cell: Any) -> Any:
        return link_to(request, cell) if hasattr(cell, "_meta") else cell or EMPTY

    page: Any = Paginator(entries, PER_PAGE).get_page(request.GET.get("page"))  # type: ignore[arg-type]
    rows = [
        ([moment(entry.at), *map(shown, cells[: width - 1])], ZERO + sign * entry.amount)
        for entry, cells in _described(request, page.object_list)
    ]
    limit = {"export_limit": f"{MOST_EXPORTED:,}"} if is_too_long else {"can_export": True}
    total = ZERO + sign * entries.total
    return render(request, "rows", page=page, headers=HEADERS[:width], rows=rows, total=total, **limit, **context)


def _described(request: HttpRequest, entries: Sequence[Entry]) -> Iterator[tuple[Entry, list[Any]]]:
    owners = [entry.owner for entry in entries]
    products = records("product", {owner.goods for owner in owners})
    merchants = records("merchant", {owner.merchant_id for owner in owners})
    batches = records("batch", {owner.batch_id for owner in owners})
    sources = _sources(request, entries)
    for entry, (_line, merchant, batch, goods) in zip(entries, owners, strict=True):
        source = sources.get((entry.record_type, entry.record_id))
        yield (
            entry,
            [Item(entry.item).label, goods and products[goods], source, merchants[merchant], batch and batches[batch]],
        )


def _sources(request: HttpRequest, entries: Sequence[Entry]) -> dict[tuple[str, int], Any]:
    ids = defaultdict(set)
    for entry in entries:
        ids[entry.record_type].add(entry.record_id)
    found: dict[tuple[str, int], Any] = {}
    is_merchant = getattr(request.user, "merchant_id", None)
    for kind, wanted in ids.items():
        model = apps.get_model(kind)
        page = admin_for(request, model)
        links.look_up(request, page, wanted)
        shown = {pk for pk in wanted if not is_merchant or (page and links.opens(request, page, pk))}
        found |= {(kind, row.pk): row for row in model.objects.filter(pk__in=shown)}
        found |= {(kind, pk): row for pk, row in _payables_in_place(request, model, wanted - shown)}
    return found


def _payables_in_place(request: HttpRequest, model: Any, ids: set[int]) -> list[tuple[int, Any]]:
    """A flash order and its refunds are their buyer's affair. A merchant knows them by their payable."""
    page, path = admin_for(request, Payable), TO_PAYABLES.get(model)
    if not (ids and page and path):
        return []
    payables = page.get_queryset(request).filter(kind=Payable.Kind.SUPPLY).annotate(stands_for=F(path))
    rows = list(payables.filter(stands_for__in=ids))
    links.note_visible(request, Payable, [row.pk for row in rows])
    return [(row.stands_for, row) for row in rows]
