from collections import defaultdict
from decimal import Decimal
from typing import Any

from django.db.models import F, Q
from django.db.models.functions import Coalesce

from apps.cloud.activities.models import Batch
from apps.cloud.payables.adjusting.recalls import CHARGEABLE, CHARGEABLE_SUPPLIES, CHARGES, costs_of
from apps.cloud.payables.deductions import unnoted
from apps.cloud.payables.figures import lost_by_the_platform
from apps.cloud.payables.models import Adjustment, Charge, Payable, Statement, StatementItem
from apps.cloud.payables.queries import purchases_without_payable
from apps.cloud.payables.rules import Terms
from apps.cloud.settlement.models import LedgerRow
from apps.cloud.supply.models import Supply
from apps.core.invariants import ONE, Page, Problems, compare, invariant, scan, walk
from apps.core.records import bulk
from apps.orders.models import RefundStatus
from apps.wallets.models import FinancialPosting

Status, Kind = Payable.Status, Payable.Kind


@invariant
def payables_follow_their_purchases() -> Problems:
    """Price × the first buyer's effective quantity, whatever is resold. A refund may be minutes ahead of its row."""
    rows = Payable.objects.annotate(
        price=Coalesce("batch__supply_unit_price", "supply__supply_price"),
        unit_charge=F("supply__unit_charge"),
        source=F("supply__source_type"),
        bought=F("cloud_order_item__purchase_qty"),
        refunded=F("cloud_order_item__primary_refund_qty"),
    )
    columns = """kind ledger_status cloud_order_item_id effective_qty refunded_qty lost_qty supply_unit_price
        gross_supply_amount refund_deduction merchant_charge_amount correction_amount settle_amount
        price unit_charge source bought refunded"""
    for page in scan(rows, columns):
        charges, lost = page.totals(Charge.objects.all(), "amount", "payable"), _lost(page)
        for row in page:
            yield from _follows_its_purchase(row, charges[row.pk], lost[row.cloud_order_item_id])


def _follows_its_purchase(row: Any, charges: Decimal, lost: Decimal) -> Problems:
    gross = row.price * row.effective_qty
    net = gross - row.refund_deduction - row.merchant_charge_amount + row.correction_amount
    yield from compare(row, supply_unit_price=row.price, gross_supply_amount=gross, settle_amount=net)
    if row.source != Supply.SourceType.MERCHANT:
        yield row, "pays the platform for its own goods"
    if row.kind != Kind.SUPPLY:
        return
    if row.lost_qty > min(lost, row.refunded_qty):
        yield row, f"pays for {row.lost_qty} lost units, but the platform lost {lost}"
    if row.refunded_qty > row.refunded or not row.bought - row.refunded_qty <= row.effective_qty <= row.bought:
        yield row, f"counts {row.effective_qty} units, but {row.bought} were bought and {row.refunded} refunded"
    if row.status in Payable.UNSTATED:
        due = Terms(row.price, row.unit_charge, charges).due(row.bought - row.refunded_qty + row.lost_qty)
        yield from compare(row, settle_amount=due)


def _lost(payables: Page) -> dict[int, Any]:
    lost: dict[int, Any] = defaultdict(int)
    for purchase_ids in payables.chunks("cloud_order_item_id"):
        lost.update(lost_by_the_platform(purchase_ids))
    return lost


@invariant
def changed_purchases_await_their_payables() -> Problems:
    """The job looks only at marked purchases, so a change without the mark would never reach the merchant."""
    for purchase in walk(purchases_without_payable().filter(payable_is_behind=False)):
        yield purchase, "has no payable, and none is on its way"
    rows = Payable.objects.filter(kind=Kind.SUPPLY, cloud_order_item__payable_is_behind=False).annotate(
        refunded=F("cloud_order_item__primary_refund_qty"),
        refund_status=F("cloud_order_item__primary_refund_status"),
        observed_at=F("cloud_order_item__primary_settlement_eligible_at"),
    )
    columns = """ledger_status cloud_order_item_id refunded_qty lost_qty refund_is_open after_sale_end_at
        refunded refund_status observed_at"""
    for page in scan(rows, columns):
        lost = _lost(page)
        for row in page:
            yield from compare(row, refunded_qty=row.refunded, lost_qty=int(lost[row.cloud_order_item_id]))
            if row.status in Payable.UNSTATED:
                is_open = row.refund_status == RefundStatus.OPEN
                yield from compare(row, refund_is_open=is_open, after_sale_end_at=row.observed_at)


@invariant
def deductions_are_on_record() -> Problems:
    for ids in bulk.pages(Payable.objects.filter(corrects=None).values_list("pk", flat=True)):
        for pk, amount in unnoted(ids).items():
            yield Payable.objects.get(pk=pk), f"the journal of deductions lacks {amount}"


@invariant
def suppliers_are_charged_no_more_than_a_recall_cost() -> Problems:
    """Each unit once: for its holders if it counts as unsold, and otherwise for its resale or shop buyer."""
    of_shop = Supply.objects.filter(pk__in=CHARGES.filter(batch=None).values("supply"))
    for rows, chargeable in (
        (Batch.objects.filter(pk__in=CHARGES.values("batch")), CHARGEABLE),
        (of_shop, CHARGEABLE_SUPPLIES),
    ):
        for row in walk(rows):
            target = costs_of(row)
            if not chargeable.filter(pk=row.pk).exists():
                yield row, "is charged to a supplier who answers for no recall of it"
            elif target.charged > target.cost:
                yield row, f"its supplier is charged {target.charged} for a recall that cost {target.cost}"


@invariant
def stated_payables_were_due() -> Problems:
    stated = Q(ledger_status__in=[Status.STATED, Status.SETTLED, Status.REVERSED])
    for row in walk(Payable.objects.filter((stated & Q(statement=None)) | (~stated & Q(statement__isnull=False)))):
        yield row, "its status and its statement disagree"
    met = Q(eligible_at__gte=F("after_sale_end_at")) & Q(eligible_at__gte=F("warehouse_accepted_at"))
    in_time = Q(eligible_at__lt=F("statement__period_end")) & (met | ~Q(kind=Kind.SUPPLY))
    for row in walk(Payable.objects.filter(stated).exclude(in_time)):
        yield row, "entered a statement before it was due"


@invariant
def statements_total_their_lines() -> Problems:
    lines, names = StatementItem.objects.all(), ("gross_amount", "deduction_amount", "settle_amount")
    for page in scan(Statement.objects.all(), " ".join(["ledger_count", *names])):
        sums = dict(zip(names, page.sums(lines, names, "statement"), strict=True))
        counts = page.totals(Payable.objects.all(), ONE, "statement")
        for statement in page:
            expected = {name: by_statement[statement.pk] for name, by_statement in sums.items()}
            yield from compare(statement, ledger_count=counts[statement.pk], **expected)
    same = Q(
        merchant_supply_ledger__settle_amount=F("settle_amount"),
        merchant_supply_ledger__statement=F("statement"),
        merchant_supply_ledger__statement_item_id=F("pk"),
        merchant_supply_ledger__merchant=F("statement__merchant"),
    )
    for line in walk(lines.exclude(same)):
        yield line, "disagrees with its payable"


@invariant
def statements_settle_through_one_posting() -> Problems:
    for statement in walk(Statement.objects.select_related("posting")):
        posting = statement.posting
        paid = posting is not None and posting.status == FinancialPosting.Status.SUCCEEDED
        if paid != (statement.status == Statement.Status.SETTLED and statement.settle_amount != 0):
            yield statement, "its status and its posting disagree"
        if posting:
            yield from compare(
                statement,
                pk=posting.source_id,
                settle_amount=posting.signed_amount,
                merchant_id=posting.target_id,
                financial_record_id=posting.crm_bill_id,
            )
    for posting in walk(
        FinancialPosting.objects.filter(source_type=FinancialPosting.Source.MERCHANT_STATEMENT, statement=None)
    ):
        yield posting, "belongs to no statement"
    ended = Q(statement__status__in=[Statement.Status.SETTLED, Statement.Status.WRITTEN_OFF])
    waits = Q(ledger_status=Status.STATED)
    for row in walk(Payable.objects.filter((ended & waits) | (~ended & ~waits), statement__isnull=False)):
        yield row, "was not settled together with its statement"


@invariant
def corrections_come_from_reviewed_adjustments() -> Problems:
    """Each executed adjustment wrote what was approved, once, and nothing else wrote a correction."""
    # Only a snapshot names the adjustment, and no index finds that. So a few columns of every correction are kept.
    written = defaultdict(list)
    for rows, columns, column in (
        (LedgerRow.objects.filter(corrects__isnull=False), "amount direction", "signed_amount"),
        (Payable.objects.exclude(kind=Kind.SUPPLY), "settle_amount", "settle_amount"),
    ):
        for row in walk(rows, f"{columns} calculation_snapshot"):
            kept = row._replace(calculation_snapshot=None)
            written[row.calculation_snapshot.get("adjustment_no")].append((kept, getattr(row, column)))
    for adjustment in walk(Adjustment.objects.filter(status=Adjustment.Status.EXECUTED)):
        amounts = sorted(amount for _row, amount in written.pop(adjustment.adjustment_no, []))
        if amounts != [amount for amount in (-adjustment.debit_amount, adjustment.credit_amount) if amount]:
            yield adjustment, f"wrote {', '.join(map(str, amounts)) or 'nothing'}, which is not what was approved"
        if adjustment.cause != Adjustment.Cause.REFUND and adjustment.audited_by_id in (
            None,
            adjustment.requested_by_id,
        ):
            yield adjustment, "was not reviewed by a second person"
    for strays in written.values():
        for stray, _amount in strays:
            yield stray, "comes from no executed adjustment"
