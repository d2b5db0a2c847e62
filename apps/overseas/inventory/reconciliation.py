"""Compares the records of each pallet's position. It only ever opens a case; a person decides what is true."""

from collections.abc import Iterable
from functools import partial

from apps.core.commands import Context, transact
from apps.core.records import bulk
from apps.overseas.inventory import gateway, queries
from apps.overseas.inventory.models import RepairCase, StockPallet


def open_case(ctx: Context, pallet: StockPallet, findings: Iterable[str], remark: str = "") -> RepairCase:
    """The caller holds the pallet's lock. Nothing moves or ships from the pallet until the case is closed."""
    if pallet.needs_repair:
        return pallet.repairs.get(status=RepairCase.Status.PENDING)
    pallet.needs_repair = True
    pallet.store(ctx)
    case = pallet.repairs.create(finding_codes=" ".join(findings), remark=remark[:500])
    ctx.emit("overseas.repair_needed", case)
    return case


def _open_unless_changed(seen: StockPallet, findings: Iterable[str], ctx: Context) -> None:
    # The two sides were read at different moments. Work in between explains a difference, and shows here.
    pallet = ctx.lock_row(StockPallet, seen.pk)
    if pallet.version == seen.version and not pallet.has_open_move():
        open_case(ctx, pallet, findings)


def reconcile(ctx: Context, pallet_ids: Iterable[int]) -> None:
    for ids in bulk.chunks(pallet_ids):
        pallets = list(queries.surveyed(StockPallet.objects.filter(pk__in=ids, needs_repair=False)))
        physical = gateway.inspect(ids)
        for pallet in pallets:
            if findings := queries.findings(pallet, physical[pallet.pk]):
                transact(ctx, partial(_open_unless_changed, pallet, findings))
