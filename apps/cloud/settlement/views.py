from decimal import Decimal
from typing import Any

from django.contrib import admin
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from apps.cloud.activities import outlets
from apps.cloud.activities.models import ActivitySku
from apps.cloud.settlement.forms import SimulationForm
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.settlement.rules import TYPES
from apps.cloud.settlement.simulation import simulate
from apps.core.errors import BusinessError
from apps.core.scopes.filter import scoped
from apps.core.types.ids import is_id


def simulator(request: HttpRequest) -> HttpResponse:
    if not request.user.has_perm("activities.view_activitysku"):
        raise PermissionDenied
    form = SimulationForm(request.GET if "holdings" in request.GET else _example(request))
    context = {**admin.site.each_context(request), "title": _("Payout simulator"), "form": form}
    if form.is_valid():
        try:
            context.update(_tables(form.cleaned_data))
        except BusinessError as error:
            form.add_error(None, error.message)
    return TemplateResponse(request, "cloud/simulate.html", context)


def _example(request: HttpRequest) -> dict[str, Any] | None:
    """With `?sku=`, that SKU's terms, and six of ten units resold."""
    pk = request.GET.get("sku", "")
    offer = scoped(request.user, ActivitySku.objects.filter(pk=pk)).first() if is_id(pk) else None
    if offer is None:
        return None
    price = outlets.suggest(offer).resale_price(offer)
    return {
        "unit_price": offer.activity_unit_price,
        "settlement_mode": offer.settlement_mode,
        "user_profit_rate": Decimal(offer.user_profit_rate).scaleb(-2),
        "buyback_rate": Decimal(offer.buyback_rate).scaleb(-2),
        "holdings": "3 3 4",
        "events": f"3 {price * 3}\n3 {price * 3}",
    }


def _tables(case: dict[str, Any]) -> dict[str, Any]:
    result = simulate(case)
    milestones = dict(LedgerRow.MILESTONES)
    ledger = [
        {**row, "milestone": milestones[row["milestone"]], "type": LedgerRow.Type(row["type"]).label}
        for row in result["ledger"]
    ]
    holdings = []
    for units, totals in zip(case["holdings"], result["holdings"], strict=True):
        cost, received = int(units) * case["unit_price"], sum(Decimal(totals[kind]) for kind in TYPES)
        holdings.append({**totals, "units": units, "cost": cost, "received": received, "gain": received - cost})
    return {"ledger": ledger, "holdings": holdings}
