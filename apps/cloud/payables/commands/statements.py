"""Draws up a merchant's daily statements, a chunk to a transaction, and posts them to its balance."""

from collections.abc import Collection, Mapping
from functools import partial
from typing import Any

from django.db.models import Max, Min
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.cloud.payables import queries
from apps.cloud.payables.commands.payables import open_payables, refresh_payables
from apps.cloud.payables.models import Payable, Statement, StatementItem
from apps.cloud.payables.queries import POSTING, due_before
from apps.cloud.payables.rules import DAY, closed_until
from apps.core.clock import day_start
from apps.core.commands import SYSTEM, Context, command, transact
from apps.core.errors import BusinessError
from apps.core.freezes import is_frozen, require_unfrozen
from apps.core.records import bulk
from apps.core.types.money import ZERO, require_money
from apps.wallets.models import FinancialPosting, MerchantBill
from apps.wallets.postings import Entry, Posted, PostingSource, post

Status = Statement.Status
SOURCE = FinancialPosting.Source.MERCHANT_STATEMENT


@command("SYS_CW_MERCHANT_STATEMENT", label=_("Draw up daily statements"), perm=SYSTEM, saga=True)
def draw_up_statements(ctx: Context, merchant: Merchant) -> None:
    """One for each day that has payables, however many were missed. An interrupted one is carried on."""
    for work, waiting in (
        (open_payables, queries.changed_purchases().filter(batch__merchant=merchant)),
        (refresh_payables, queries.newly_accepted(ctx.now).filter(merchant=merchant)),
        (refresh_payables, queries.unlike_their_freezes(ctx.now).filter(merchant=merchant)),
        (refresh_payables, queries.falling_due(ctx.now).filter(merchant=merchant)),
    ):
        for ids in bulk.chunks(waiting.order_by("pk").values_list("pk", flat=True)):
            work(ctx, ids=ids)
    while statement_id := transact(ctx, partial(_begin, merchant_id=merchant.pk)):
        while transact(ctx, partial(_fill, statement_id=statement_id)):
            pass


def _begin(ctx: Context, merchant_id: int) -> int | None:
    statements = ctx.lock_row(Merchant, merchant_id).statements
    if unfinished := statements.filter(status=Status.BUILDING).first():
        return unfinished.pk
    end = closed_until(ctx.now)
    earliest = due_before(end).filter(merchant=merchant_id).aggregate(at=Min("eligible_at"))["at"]
    if earliest is None:
        return None
    # What missed its own day's statement joins the next.
    start = day_start(max(earliest, statements.aggregate(at=Max("period_end"))["at"] or earliest))
    return statements.create(period_start=start, period_end=start + DAY).pk if start < end else None


def _fill(ctx: Context, statement_id: int) -> bool:
    """Adds one chunk, or seals the statement if none is left. Returns whether to go on."""
    statement = ctx.lock_row(Statement, statement_id)
    if statement.status != Status.BUILDING:
        return False
    due = due_before(statement.period_end).filter(merchant=statement.merchant_id)
    ids = list(due.order_by("eligible_at").values_list("pk", flat=True)[: bulk.CHUNK])
    if not ids:
        statement.generated_at = ctx.now
        statement.seal(ctx)
        return False
    locked = ctx.lock(Payable.objects.filter(pk__in=ids))
    still_due = set(due.filter(pk__in=ids).values_list("pk", flat=True))
    rows = [row for row in locked if row.pk in still_due]
    items = [_item(statement, row) for row in rows]
    bulk.insert(StatementItem, items)
    written = StatementItem.objects.filter(merchant_supply_ledger__in=ids)
    item_ids = dict(written.values_list("merchant_supply_ledger", "pk"))
    for row in rows:
        row.statement_id, row.statement_item_id = statement.pk, item_ids[row.pk]
    Payable.enter_statement.take_all(ctx, rows)
    statement.ledger_count += len(rows)
    for name in ("gross_amount", "deduction_amount"):
        total = getattr(statement, name) + sum(item[name] for item in items)
        setattr(statement, name, require_money(total, allow_zero=True))
    statement.settle_amount = statement.gross_amount - statement.deduction_amount
    statement.store(ctx)
    return True


def _item(statement: Statement, row: Payable) -> dict[str, Any]:
    gross = row.gross_supply_amount + max(row.correction_amount, ZERO)
    return {
        "statement_id": statement.pk,
        "merchant_supply_ledger_id": row.pk,
        "goods": row.goods,
        "quantity": row.effective_qty,
        "supply_unit_price": row.supply_unit_price,
        "gross_amount": gross,
        "deduction_amount": gross - row.settle_amount,
        "settle_amount": row.settle_amount,
        "ledger_snapshot": row.calculation_snapshot,
    }


@command(
    "CW_MERCHANT_POSTING",
    label=_("Post to the merchant's balance"),
    perm=SYSTEM,
    states=Statement.settle.sources.only(Status.GENERATED),
)
def post_statement(ctx: Context, statement: Statement) -> None:
    require_unfrozen(POSTING, statement)
    source = StatementSource()
    if not source.lock_postable(ctx, [statement.pk]):
        message = _("A payable of %(statement)s is frozen, so it cannot be posted now.")
        raise BusinessError("FROZEN", message % {"statement": statement})
    if not statement.settle_amount:
        _settle_payables(ctx, statement)
        statement.settle(ctx)
        return
    bill = (MerchantBill.Type.CLOUD_STATEMENT, statement.statement_no)
    entry = Entry(statement.pk, statement.version, statement.merchant_id, statement.settle_amount, *bill)
    source.note_results(ctx, post(ctx, SOURCE, [entry]))


def _chunks(statement: Statement) -> list[list[int]]:
    return list(bulk.chunks(Payable.objects.filter(statement=statement).order_by("pk").values_list("pk", flat=True)))


class StatementSource(PostingSource):
    def lock_postable(self, ctx: Context, ids: Collection[int]) -> list[int]:
        statements = ctx.lock(Statement.objects.filter(pk__in=ids))
        for statement in statements:
            for chunk in _chunks(statement):
                ctx.lock(Payable.objects.filter(pk__in=chunk).only("pk"))
        held = set(queries.held_statements().filter(statement__in=ids))
        return [
            statement.pk for statement in statements if statement.pk not in held and not is_frozen(POSTING, statement)
        ]

    def note_results(self, ctx: Context, results: Mapping[int, Posted]) -> None:
        steps: dict[str, Any] = {
            FinancialPosting.Status.SUCCEEDED: Statement.settle,
            FinancialPosting.Status.FAILED: Statement.fail,
            FinancialPosting.Status.RECOVERY_PENDING: Statement.hold,
            FinancialPosting.Status.VOID: Statement.write_off,
        }
        for statement in ctx.lock(Statement.objects.filter(pk__in=results)):
            result = results[statement.pk]
            statement.posting_id, statement.financial_record_id = result.posting_id, result.bill_id
            if result.status not in FinancialPosting.WAITING:
                _settle_payables(ctx, statement)
            if result.bill_id:
                ctx.emit("statement.posted", statement)
            if statement.status != steps[result.status].target:
                steps[result.status].take(statement, ctx)


def _settle_payables(ctx: Context, statement: Statement) -> None:
    statement.posted_at = ctx.now
    outcome = {"posting_id": statement.posting_id, "financial_record_id": statement.financial_record_id}
    for chunk in _chunks(statement):
        rows = ctx.lock(Payable.objects.filter(pk__in=chunk).defer("calculation_snapshot"))
        for row in rows:
            for name, value in {**outcome, "settled_at": ctx.now}.items():
                setattr(row, name, value)
        Payable.settle.take_all(ctx, rows)
