"""Work on all of a batch's holdings, a chunk at a time."""

from collections.abc import Iterator

from apps.cloud.activities.models import Batch
from apps.cloud.purchases.models import Holding
from apps.core.commands import Context
from apps.core.records import bulk


class Holders:
    """A batch's holdings in id order, which is the order in which ties are broken."""

    def __init__(self, batch: Batch) -> None:
        rows = list(batch.holdings.order_by("pk").values_list("pk", "initial_qty"))
        self.ids = [pk for pk, _quantity in rows]
        self.weights = [quantity for _pk, quantity in rows]

    def locked_chunks(self, ctx: Context) -> Iterator[dict[int, Holding]]:
        """Each chunk maps a holding's position, in `weights` and in shares made from them, to its row."""
        for positions in bulk.chunks(range(len(self.ids))):
            rows = ctx.lock_where(Holding, id={self.ids[position] for position in positions})
            yield dict(zip(positions, rows, strict=True))
