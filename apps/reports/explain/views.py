"""Where one amount came from, link by link. Each link needs its own permission and scope."""

from typing import Any

from django.contrib import admin
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.utils.translation import gettext as _

from apps.cloud.resale.models import Progress
from apps.cloud.settlement.models import LedgerRow
from apps.core.admin.neighbours import Table
from apps.core.display import admin_for, registered_admin
from apps.core.finding import numbered
from apps.reports.explain import formulas
from apps.reports.explain.resales import counted_sales
from apps.wallets.models import Bill, FinancialPosting, MerchantBill

BILL_KINDS = {Bill: "user_bill", MerchantBill: "financial_record"}


class Chain:
    def __init__(self, request: HttpRequest) -> None:
        self.request = request
        self.tables: dict[str, Table] = {}
        self.hidden: list[Any] = []

    def visible(self, model: Any, **lookups: Any) -> Any:
        page = admin_for(self.request, model)
        row = page and page.get_queryset(self.request).filter(**lookups).first()
        if not row and model.objects.filter(**lookups).exists():
            self.hidden.append(model._meta.verbose_name)
        return row

    def table(self, row: Any) -> Table:
        return registered_admin(self.request, type(row)).table(self.request, [row])

    def add(self, row: Any) -> None:
        if row:
            table = self.table(row)
            self.tables[str(table.title)] = table

    def add_neighbours(self, row: Any) -> None:
        for table in registered_admin(self.request, type(row)).neighbours(self.request, row):
            self.tables.setdefault(str(table.title), table)


def explain_bill(request: HttpRequest, pk: int, model: Any) -> HttpResponse:
    bill = registered_admin(request, model).viewable_row(request, pk)
    chain = Chain(request)
    chain.add(bill)
    chain.add(chain.visible(FinancialPosting, crm_bill_type=BILL_KINDS[model], crm_bill_id=pk))
    if model is Bill and LedgerRow.objects.filter(balance_bill=bill).exists():
        row = chain.visible(LedgerRow, balance_bill=bill)
        return _page(chain, bill, **(_ledger(chain, row) if row else {}))

    sources = [row for rows in numbered(request, bill.business_no).values() for row in rows]
    chain.add_neighbours(bill)
    for source in sources:
        chain.add(source)
        chain.add_neighbours(source)
    is_opening = bill.bill_type == model.Type.OPENING
    if not (sources or is_opening):
        chain.hidden.append(bill.business_no)
    lines = formulas.of_merchant_bill(bill) if model is MerchantBill and sources else []
    return _page(chain, bill, lines=lines, is_opening=is_opening)


def explain_ledger_row(request: HttpRequest, pk: int) -> HttpResponse:
    row = registered_admin(request, LedgerRow).viewable_row(request, pk)
    chain = Chain(request)
    chain.add(row.balance_bill_id and chain.visible(Bill, pk=row.balance_bill_id))
    chain.add(row.posting_id and chain.visible(FinancialPosting, pk=row.posting_id))
    return _page(chain, row, **_ledger(chain, row))


def _ledger(chain: Chain, row: LedgerRow) -> dict[str, Any]:
    chain.add(row)
    facts = row.calculation_snapshot
    for rows in numbered(chain.request, facts.get("adjustment_no") or facts.get("pickup_no") or "").values():
        chain.add(rows[0])
    step = chain.visible(Progress, pk=facts.get("progress_id", 0))
    return {
        "lines": formulas.of_ledger_row(row),
        "corrected": row.corrects,
        "step": step,
        "step_table": step and chain.table(step),
        "resales": step and counted_sales(chain.request, step),
    }


def _page(chain: Chain, row: Any, **context: Any) -> HttpResponse:
    common = {"title": _("Explain this amount"), "row": row, "tables": chain.tables.values(), "hidden": chain.hidden}
    request = chain.request
    return TemplateResponse(request, "reports/explain.html", {**admin.site.each_context(request), **common, **context})
