"""Worked cases with their exact payouts, in the simulator and through the real commands."""

import json
from decimal import Decimal
from io import StringIO
from pathlib import Path

import pytest
from django.core.management import CommandError, call_command

from apps.cloud.settlement.rules import TYPES
from tests.cloud import cycle
from tests.helpers import assert_consistent, fresh
from tests.orders import shop
from tests.sweeps import one_of_each

CASES_FILE = Path(__file__).with_name("cases.json")
CASES = json.loads(CASES_FILE.read_text())
HOLDING_COLUMNS = {
    "principal": "returned_principal",
    "profit": "settled_profit",
    "buyback": "buyback_amount",
    "offset": "normal_refund_offset_amount",
    "absorbed": "platform_risk_absorbed_amount",
}


def simulate_file(path):
    output = StringIO()
    call_command("simulate", path, stdout=output)
    return json.loads(output.getvalue())


def test_simulate_prints_each_cases_expected_values():
    assert simulate_file(CASES_FILE) == [case["expected"] for case in CASES]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_simulate_reads_a_file_saved_on_windows(tmp_path, encoding):
    (tmp_path / "cases.json").write_text(CASES_FILE.read_text(), encoding=encoding, newline="\r\n")
    assert simulate_file(tmp_path / "cases.json") == simulate_file(CASES_FILE)


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"unit_price": "0.001"}, "unit_price"),
        ({"unit_price": "NaN"}, "unit_price"),
        ({"buyback_rate": 0}, "buyback_rate"),
        ({"settlement_mode": "weekly"}, "settlement_mode"),
        ({"holdings": []}, "holdings"),
        ({"holdings": [1.5]}, "holdings.0"),
        ({"events": [{"amount": "1.00"}]}, "events.0"),
        ({"events": [{"sold": 11, "amount": "1.00"}]}, "Event 1 sells more"),
        ({"events": [{"refunded": 1, "amount": "1.00"}]}, "Event 1 sells more"),
        ({"events": [{"sold": 10, "amount": "9.00"}, {"refunded": 1, "amount": "1.00"}]}, "Event 2 comes after"),
    ],
)
def test_simulate_names_the_case_and_the_cause(tmp_path, change, cause):
    (tmp_path / "cases.json").write_text(json.dumps([CASES[0], {**CASES[0], **change}]))
    with pytest.raises(CommandError, match=f"Case 2: {cause}"):
        simulate_file(tmp_path / "cases.json")


@pytest.mark.parametrize(("text", "cause"), [("{", "as JSON"), ("{}", "a list of cases"), ("[3]", "Case 1")])
def test_simulate_refuses_other_files(tmp_path, text, cause):
    (tmp_path / "cases.json").write_text(text)
    with pytest.raises(CommandError, match=cause):
        simulate_file(tmp_path / "cases.json")


def sell(time, batch, quantity, amount):
    """One progress step. A total that does not divide by its units takes two orders."""
    price = (amount / quantity).quantize(Decimal("0.01"), "ROUND_DOWN")
    if price * quantity == amount:
        cycle.received(batch, quantity, price)
    else:
        cycle.received(batch, quantity - 1, price)
        cycle.received(batch, 1, amount - price * (quantity - 1))
    time.advance(days=1)


def refund(time, batch, quantity, amount):
    """Of the latest sale, which has taken effect."""
    order = batch.allocations.latest("pk").secondary_order
    assert shop.take_back(order, quantity, late=True).amount == amount
    time.advance()


def kind_of(case):
    return case["settlement_mode"], any("refunded" in event for event in case["events"])


@pytest.mark.parametrize("case", one_of_each(CASES, kind_of), ids=lambda case: case["name"])
def test_real_settlement_pays_the_same(time, case):
    terms = {name: case[name] for name in ("settlement_mode", "user_profit_rate", "buyback_rate")}
    batch = cycle.consigning_batch(time, case["holdings"], activity_unit_price=Decimal(case["unit_price"]), **terms)
    holdings = list(batch.holdings.order_by("pk"))
    before = [cycle.balance(holding.user) for holding in holdings]
    for event in case["events"]:
        play, quantity = (sell, event["sold"]) if "sold" in event else (refund, event["refunded"])
        play(time, batch, quantity, Decimal(event["amount"]))
    time.advance(days=38)
    if fresh(batch).status != "closed":
        cycle.bought_back(batch)

    assert fresh(batch).status == "closed"
    nodes = ["25", "50", "75", "100", "final"]
    rows = sorted(
        batch.ledger_rows.all(), key=lambda r: (nodes.index(r.milestone), r.holding_id, TYPES.index(r.ledger_type))
    )
    ledger = [
        {
            "milestone": r.milestone,
            "holding": holdings.index(r.holding) + 1,
            "type": r.ledger_type,
            "amount": str(r.amount),
        }
        for r in rows
    ]
    totals = [{name: str(getattr(fresh(h), column)) for name, column in HOLDING_COLUMNS.items()} for h in holdings]
    assert {"ledger": ledger, "holdings": totals} == case["expected"]
    gained = [cycle.balance(holding.user) - start for holding, start in zip(holdings, before, strict=True)]
    assert gained == [sum(Decimal(paid[kind]) for kind in TYPES) for paid in case["expected"]["holdings"]]
    assert_consistent()
