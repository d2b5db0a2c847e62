from apps.core.invariants import Problems, invariant
from apps.crmeb.models import ImportedRow
from apps.wallets.models import Bill, MerchantBill


@invariant
def opening_balances_were_imported() -> Problems:
    for journal, table, owner in ((Bill, "user", "wallet__user"), (MerchantBill, "merchant", "wallet__merchant")):
        bills = journal.objects.filter(bill_type=journal.Type.OPENING).values_list("pk", "idempotency_key", owner)
        if not bills:
            continue
        rows = ImportedRow.objects.filter(source_table=table).values_list("source_key", "target_id")
        imported = {f"opening:{table}:{key}": target_id for key, target_id in rows}
        for pk, key, owner_id in bills:
            if imported.get(key) != owner_id:
                yield journal.objects.get(pk=pk), "is an opening balance that no import brought"
