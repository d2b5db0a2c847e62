"""Work on all of a batch's holdings, a chunk at a time."""

from collections.abc import Collection, Iterator, Sequence
from typing import Any

from django.db.models import Min

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.core.commands import Context
from apps.core.records import Transition, bulk, undocumented


def lock_settlement(batch_ids: Collection[int]) -> None:
    """Take the turn to change these batches' sales or to work on their holdings, before any SKU or batch is locked.

    It is the lock of each one's first holding, which no resale order needs. Whoever locked a batch and then waited
    for a node's holdings would keep its orders waiting too. `ctx.lock` would rank it after the batch.
    """
    firsts = Holding.objects.filter(batch__in=batch_ids).values("batch").annotate(first=Min("pk"))
    for pk in sorted(firsts.values_list("first", flat=True)):
        Holding.objects.select_for_update().filter(pk=pk).exists()


def settling_first(ctx: Context, row: Any) -> None:
    """A command's `lock_first`, for a batch or a row that belongs to one."""
    lock_settlement([row.pk if isinstance(row, Batch) else row.batch_id])


def move_holdings(ctx: Context, transition: Transition, holdings: Sequence[Holding]) -> None:
    """The status shares its indexes with the batch and the buyer, so changing it would share-lock both."""
    with undocumented.without_locking_parents():
        transition.take_all(ctx, holdings)


class Holders:
    """A batch's holdings in id order, which is the order in which ties are broken."""

    def __init__(self, batch: Batch) -> None:
        rows = list(batch.holdings.order_by("pk").values_list("pk", "initial_qty"))
        self.ids = [pk for pk, _quantity in rows]
        self.weights = [quantity for _pk, quantity in rows]

    def locked_chunks(self, ctx: Context, *columns: str) -> Iterator[dict[int, Holding]]:
        """Each chunk maps a holding's position, in `weights` and in shares made from them, to its row.

        Naming the `columns` that are needed makes it faster.
        """
        holdings = Holding.objects.only("version", "updated_at", *columns) if columns else Holding.objects.all()
        for positions in bulk.chunks(range(len(self.ids))):
            rows = ctx.lock(holdings.filter(pk__in=bulk.among([self.ids[position] for position in positions])))
            yield dict(zip(positions, rows, strict=True))
