"""One batch's forecast, with what another resale price would do."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

from django import forms
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.cloud.activities.models import Batch
from apps.cloud.resale.commands import mark_down
from apps.core import clock
from apps.core.admin import buttons
from apps.core.approvals.models import Approval
from apps.core.commands.forms import like
from apps.core.display import admin_url, registered_admin
from apps.core.scopes.filter import scoped
from apps.reports.access import FORECASTS
from apps.reports.earnings.book import Book
from apps.reports.forecast.outlooks import OPEN, Outlook, outlooks
from apps.reports.pages import render


class PriceForm(forms.Form):
    price = like(Sku, "price", label=_("Try this resale price"))


def with_its_sku(batch: Batch, book: Book | None = None) -> list[Outlook]:
    """Its own outlook first, and then those of the other batches that its resale SKU sells."""
    together = outlooks(OPEN.filter(resale_sku=batch.resale_sku_id), clock.now(), book)
    return sorted(together, key=lambda each: each.batch != batch)


def _comparison(outlook: Outlook, prices: Sequence[Decimal]) -> list[tuple[Any, list[Decimal]]]:
    position = outlook.position
    cases = [(_("if all that is left sells"), position.on_sale)]
    cases += [] if outlook.likely_qty is None else [(_("at today's pace"), outlook.likely_qty)]
    cases += [(_("if nothing more sells"), 0)]
    return [
        (label % {"case": case}, [figure(units, price) for price in prices])
        for label, figure in (
            (_("The platform's result, %(case)s"), position.result),
            (_("Holders get in all, %(case)s"), position.holders_get),
        )
        for case, units in cases
    ]


def forecast(request: HttpRequest, pk: int) -> HttpResponse:
    if not request.user.has_perm(FORECASTS):
        raise PermissionDenied
    visible, page = scoped(request.user, Batch.objects.all()), registered_admin(request, Batch)
    batch = get_object_or_404(visible, pk=pk)
    if batch.status == Batch.Status.CLOSED:
        return redirect(admin_url(page, "record", pk))
    together = with_its_sku(batch)
    own, form = together[0], PriceForm(request.GET if "price" in request.GET else None)
    price = form.cleaned_data["price"] if form.is_valid() else None
    selling = [each for each in together if each.position.on_sale]
    shown = set(visible.filter(pk__in=[each.batch.pk for each in selling]).values_list("pk", flat=True))
    prices = [own.price, price] if price else [own.price]
    is_waiting = Approval.waiting_on(batch).filter(operation_code=mark_down.code).exists()
    offered = next((each for each in buttons.offered(page, request, batch) if each.label == mark_down.label), None)
    return render(
        request,
        "forecast",
        title=_("Forecast"),
        batch=batch,
        outlook=own,
        form=form,
        is_waiting=is_waiting,
        price=price,
        comparisons=[(each, _comparison(each, prices)) for each in selling if each.batch.pk in shown],
        hidden_count=len(selling) - len(shown),
        is_under_principal=price and any(price < each.batch.purchase_unit_price for each in together),
        propose_url=offered and price and price < own.price and f"{offered.url}?price={price}&next={request.path}",
    )
