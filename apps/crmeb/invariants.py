from apps.core.invariants import Problems, invariant, walk
from apps.core.records import bulk
from apps.crmeb.models import ImportedRow
from apps.wallets.models import Bill, MerchantBill


@invariant
def opening_balances_were_imported() -> Problems:
    for journal, table, owner in ((Bill, "user", "wallet__user"), (MerchantBill, "merchant", "wallet__merchant")):
        prefix, rows = f"opening:{table}:", ImportedRow.objects.filter(source_table=table)
        openings = walk(journal.objects.filter(bill_type=journal.Type.OPENING), f"idempotency_key {owner}")
        for bills in bulk.chunks(openings):
            sources = rows.filter(source_key__in=[bill.idempotency_key.removeprefix(prefix) for bill in bills])
            imported = {prefix + key: target_id for key, target_id in sources.values_list("source_key", "target_id")}
            for bill in bills:
                if imported.get(bill.idempotency_key) != getattr(bill, owner):
                    yield bill, "is an opening balance that no import brought"
