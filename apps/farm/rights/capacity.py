"""How much room assets have. Nothing here writes; the answer holds while the asset is locked."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from fractions import Fraction
from typing import Any

from django.db.models import QuerySet

from apps.core.freezes import Freeze, frozen_ids
from apps.farm.rights import rules
from apps.farm.rights.models import Allocation, Plan, Right

Period = tuple[datetime, datetime]
ALWAYS = (datetime.min.replace(tzinfo=UTC), datetime.max.replace(tzinfo=UTC))


def use_of(allocation: Allocation, period: Period | None = None) -> rules.Use:
    start, end = (period or (allocation.start_at, allocation.end_at)) if allocation.BY_PERIOD else ALWAYS
    return rules.Use(start, end, allocation.size, allocation.is_exclusive)


def live_on(asset: Any, now: datetime) -> QuerySet:
    field = _relation_to(type(asset))
    return field.model.live(now).filter(**{field.name: asset})


def _relation_to(asset_model: Any) -> Any:
    """The foreign key by which allocations point to such assets."""
    return next(link.field for link in asset_model._meta.related_objects if issubclass(link.related_model, Allocation))


def first_term(terms: Mapping[str, Any], now: datetime, start_at: datetime | None = None) -> Period:
    """Terms start on a whole minute, so that staff can type the very instant at which one ends."""
    start = start_at or now.replace(second=0, microsecond=0)
    if not start_at and (season := terms["season_start_at"]):
        start = max(start, datetime.fromisoformat(str(season)))
    return start, start + timedelta(days=terms["term_days"])


def period_to_allocate(right: Right, now: datetime, start_at: datetime | None = None) -> Period:
    """A whole term, or for a replacement what is left of it."""
    if right.term_start_at and right.term_end_at:
        return max(right.term_start_at, now), right.term_end_at
    return first_term(right.rule_snapshot, now, start_at)


def usable_assets(model: type[Allocation], terms: Mapping[str, Any], end_at: datetime) -> QuerySet:
    assets = model.suitable(terms, end_at)
    return assets.exclude(pk__in=frozen_ids(assets.model, Freeze.Flag.ALLOCATION))


@dataclass
class Candidate:
    asset: Any
    wanted: rules.Use
    allocations: list[Allocation]

    @property
    def room(self) -> Fraction:
        return rules.room(self.asset.capacity, [use_of(row) for row in self.allocations], self.wanted)

    @property
    def fits(self) -> bool:
        return self.room >= self.wanted.size


def survey(assets: QuerySet, terms: Mapping[str, Any], period: Period, now: datetime) -> list[Candidate]:
    """Each asset with what it already carries. Looking takes no capacity."""
    field = _relation_to(assets.model)
    carried = defaultdict(list)
    for allocation in field.model.live(now).filter(**{f"{field.name}__in": assets.values("pk")}).order_by("start_at"):
        carried[getattr(allocation, field.attname)].append(allocation)
    return [
        Candidate(asset, use_of(field.model.draft(terms, asset), period), carried[asset.pk])
        for asset in assets.order_by("pk")
    ]


def orders_possible(plan: Plan, now: datetime, *, sold_only: bool = False) -> int:
    """How many more orders of `plan` its assets could serve, after all that is sold or on sale at the farm.

    With `sold_only`, places that other plans merely offer do not count.
    """
    model = plan.rights.model.allocation_model()
    promised: dict[Any, list[rules.Use]] = defaultdict(list)

    def candidates(terms: Mapping[str, Any]) -> list[Candidate]:
        period = first_term(terms, now)
        return survey(usable_assets(model, terms, period[1]), terms, period, now)

    def times(spot: Candidate) -> int:
        uses = [*map(use_of, spot.allocations), *promised[spot.asset]]
        return rules.times_it_fits(spot.asset.capacity, uses, spot.wanted)

    def set_aside(orders: int, spots: Iterable[Candidate]) -> None:
        for spot in spots:
            if taken := min(orders, times(spot)):
                promised[spot.asset].append(replace(spot.wanted, size=spot.wanted.size * taken))
                orders -= taken

    own = candidates(plan.terms())
    contested = {spot.asset for spot in own}
    wanted = [*_unplaced(plan, now), *([] if sold_only else _on_offer_beside(plan))]
    claims = [(orders, candidates(terms)) for orders, terms in wanted if orders > 0]
    # Those with the least choice go first, so that nobody takes the only asset that suits another.
    for orders, spots in sorted(claims, key=lambda claim: len(claim[1])):
        set_aside(orders, sorted(spots, key=lambda s: (s.asset in contested, not s.allocations, s.asset.capacity)))
    return sum(map(times, own))


def _unplaced(plan: Plan, now: datetime) -> list[tuple[int, Mapping[str, Any]]]:
    """The farm's orders that still need an asset, by the terms that they were sold on."""
    rights = plan.rights.model
    reserved = rights.allocation_model().live(now).values("right")
    waiting = rights.objects.filter(farm=plan.farm_id, status__in=Right.WAITING).exclude(pk__in=reserved)
    alike = defaultdict(list)
    for plan_id, terms in waiting.order_by("pk").values_list("plan", "rule_snapshot"):
        alike[plan_id, terms["source_version"]].append(terms)
    return [(len(orders), orders[0]) for orders in alike.values()]


def _on_offer_beside(plan: Plan) -> list[tuple[int, Mapping[str, Any]]]:
    others = type(plan)._default_manager.filter(farm=plan.farm_id, status=Plan.Status.ON_SALE).exclude(pk=plan.pk)
    return [(other.sale_capacity - other.sold_qty, other.terms()) for other in others.order_by("pk")]
