"""An asset that is offered as a replacement is kept for its buyer. Call these last: they lock rights and assets."""

from collections.abc import Iterable
from datetime import timedelta

from apps.core.commands import Context
from apps.farm.rights import allocating
from apps.incidents.freezing import lock_targets
from apps.incidents.models.plans import Remedy

# Beyond the time to answer, for as long as a failing step is tried again.
GRACE = timedelta(days=2)


def _replacements(remedies: Iterable[Remedy]) -> list[tuple[Remedy, tuple[str, int]]]:
    return [(row, (row.impact.target_type, row.impact.target_id)) for row in remedies if row.asset_id]


def keep_assets(ctx: Context, remedies: Iterable[Remedy]) -> None:
    offers = _replacements(remedies)
    assets = [(remedy.asset_type, remedy.asset_id or 0) for remedy, _right in offers]
    rows = lock_targets(ctx, [*(right for _remedy, right in offers), *assets])
    for (remedy, right), asset in zip(offers, assets, strict=True):
        assert remedy.answer_due_at
        until = remedy.answer_due_at + GRACE
        allocating.offer(ctx, rows[right], rows[asset], until=until, reason=remedy.plan.explanation)


def free_assets(ctx: Context, remedies: Iterable[Remedy]) -> None:
    for right in lock_targets(ctx, [right for _remedy, right in _replacements(remedies)]).values():
        allocating.withdraw_offer(ctx, right)
