from decimal import Decimal

from apps.core import errors
from apps.core.commands import Context
from apps.core.types.quantities import convert, require_quantity
from apps.farm.production.models import ProductionBatch


def record_output(ctx: Context, batch: ProductionBatch, quantity: Decimal, unit: str) -> None:
    """Add a harvest to a locked batch, in the batch's own unit."""
    if batch.status not in ProductionBatch.YIELDING:
        raise errors.illegal_state(batch)
    total = batch.actual_output_qty + convert(quantity, unit, batch.unit_code)
    batch.actual_output_qty = require_quantity(total, batch.unit_code, allow_zero=True)
    batch.begin_harvest(ctx) if batch.status == ProductionBatch.Status.IN_PROGRESS else batch.store(ctx)
