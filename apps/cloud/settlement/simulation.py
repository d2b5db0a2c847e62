"""Plays a batch's sales through the settlement arithmetic, without the database."""

from collections import defaultdict
from decimal import Decimal
from typing import Any

from django.utils.translation import gettext as _
from rest_framework import serializers

from apps.cloud.activities.rules import Terms, reached_milestone
from apps.cloud.settlement.rules import COVERED_AT_MILESTONES, FINAL, TYPES, Node
from apps.core import errors
from apps.core.api.errors import describe
from apps.core.api.lists import ListInput
from apps.core.api.serializers import Money, Units
from apps.core.types.money import FEN, FULL_RATE, ZERO, require_money

MAX_HOLDINGS = 100_000
MAX_EVENTS = 10_000


class EventSerializer(serializers.Serializer):
    sold = Units(min_value=1, required=False)
    refunded = Units(min_value=1, required=False)
    amount = Money(min_value=ZERO)

    def validate(self, attrs: dict[str, Any]) -> dict[str, Any]:
        if ("sold" in attrs) == ("refunded" in attrs):
            raise serializers.ValidationError(_("Give either “sold” or “refunded”."))
        return attrs


class CaseSerializer(serializers.Serializer):
    unit_price = Money(min_value=FEN)
    settlement_mode = serializers.ChoiceField(list(COVERED_AT_MILESTONES))
    user_profit_rate = serializers.IntegerField(min_value=0, max_value=FULL_RATE)
    buyback_rate = serializers.IntegerField(min_value=1, max_value=FULL_RATE)
    holdings = ListInput(child=Units(min_value=1), min_length=1, max_length=MAX_HOLDINGS)
    events = ListInput(child=EventSerializer(), max_length=MAX_EVENTS)


def simulate(raw_case: Any) -> dict[str, Any]:
    """Every ledger row, and each holding's totals, up to the final node with all buybacks approved."""
    serializer = CaseSerializer(data=raw_case)
    if not serializer.is_valid():
        raise errors.invalid(" ".join(describe(serializer.errors)))
    case = serializer.validated_data
    weights = case["holdings"]
    require_money(case["unit_price"] * sum(weights))
    terms = Terms(case["unit_price"], case["settlement_mode"], case["user_profit_rate"], case["buyback_rate"])
    ledger = []
    paid: list[dict[str, Decimal]] = [defaultdict(lambda: ZERO) for _weight in weights]
    for node in _nodes(terms, weights, case["events"]):
        for position, totals in enumerate(paid):
            payout = node.payout(position, totals)
            for kind, amount in payout.amounts.items():
                ledger.append(
                    {"milestone": node.milestone, "holding": position + 1, "type": kind, "amount": str(amount)}
                )
                totals[kind] += amount
            totals["offset"], totals["absorbed"] = payout.withheld, payout.excess
    holdings = [{name: f"{totals[name]:.2f}" for name in (*TYPES, "offset", "absorbed")} for totals in paid]
    return {"ledger": ledger, "holdings": holdings}


def _nodes(terms: Terms, weights: list[int], events: list[dict[str, Any]]) -> list[Node]:
    consigned, sold, revenue, milestone = sum(weights), 0, ZERO, 0
    nodes = []
    for number, event in enumerate(events, 1):
        if sold == consigned:
            raise errors.invalid(_("Event %(number)s comes after everything was sold.") % {"number": number})
        sold += event.get("sold") or -event["refunded"]
        revenue += event["amount"] if "sold" in event else -event["amount"]
        if not 0 <= sold <= consigned or revenue < 0:
            message = _("Event %(number)s sells more than is consigned, or refunds more than was sold.")
            raise errors.invalid(message % {"number": number})
        if (reached := reached_milestone(sold, consigned)) > milestone:
            milestone = reached
            nodes.append(Node(terms, weights, sold, revenue, str(milestone)))
    return [*nodes, Node(terms, weights, sold, revenue, FINAL)]
