"""An application's papers and agreed terms, and several applications at once."""

from datetime import timedelta
from decimal import Decimal

import pytest

from apps.catalog.commands import void_material
from apps.cloud.activities.commands import publish_activity
from apps.cloud.supply import commands
from apps.cloud.supply.models import Supply
from apps.core import clock
from tests.attachments.files import upload
from tests.catalog.goods import approved_material, submitted_material
from tests.cloud import cycle, leftovers
from tests.cloud.cycle import root
from tests.factories import SkuFactory, WarehouseFactory, staff
from tests.helpers import assert_consistent, by, fresh, record_url, refused, signed_in, submit
from tests.notifications.letters import inbox

pytestmark = pytest.mark.django_db


def handed_in(supply, days=10):
    now = clock.now()
    paper = {"material_type": "agreement", "material_no": "A-1", "issuer": "Both", "file": upload()}
    period = {"effective_at": now - timedelta(days=5), "expire_at": now + timedelta(days=days)}
    return commands.add_material(leftovers.supplier(supply), supply, **paper, **period)


def approve(supply, ctx=None, **terms):
    return commands.approve_supply(ctx or root(), supply, approved_qty=1, warehouse=WarehouseFactory(), **terms)


def test_approval_keeps_the_papers_that_were_then_in_force():
    sku = SkuFactory(stocked=1)
    kept, withdrawn = (approved_material(sku.product, number=number) for number in ("R-1", "R-2"))
    submitted_material(sku.product, number="R-3")
    supply = cycle.submitted_supply(1, sku)
    handed_in(supply)
    assert "R-2" in signed_in(staff("reviewer")).get(f"{record_url(supply)}do/CW_SUPPLY_APPROVE/").text
    void_material(root(), withdrawn, reason="Wrong product")
    snapshot = approve(supply).responsibility_snapshot
    void_material(root(), kept, reason="Later")
    assert [paper["material_no"] for paper in snapshot["materials"]] == ["R-1", "A-1"]
    papers = dict(supply.materials.values_list("material_no", "status"))
    assert papers == {"R-1": "approved", "R-2": "void", "A-1": "approved"}
    with refused("ILLEGAL_STATE"):
        handed_in(supply)
    assert_consistent()


def test_an_expired_paper_is_neither_taken_nor_approved(time):
    supply = cycle.submitted_supply()
    with refused("MATERIAL_EXPIRED"):
        handed_in(supply, days=-1)
    paper = handed_in(supply, days=1)
    time.skip(days=1)
    with refused("MATERIAL_EXPIRED"):
        approve(supply)
    commands.void_material(root(), paper, reason="Expired")
    assert approve(supply).responsibility_snapshot["materials"] == []


def test_a_paper_added_during_the_audit_is_not_approved_unseen():
    supply = cycle.submitted_supply()
    handed_in(supply)
    with refused("VERSION_CONFLICT"):
        approve(supply, by(staff("reviewer"), expected_version=supply.version))


def test_the_agreed_deadline_and_charge_are_kept():
    supply = cycle.submitted_supply()
    with refused("INVALID_INPUT"):
        approve(supply, unit_charge=supply.supply_price)
    supply = approve(supply, unit_charge=Decimal("0.50"), delivery_days=3)
    assert supply.delivery_due_at - supply.audit_at == timedelta(days=3)
    assert fresh(supply).responsibility_snapshot["unit_charge"] == "0.50"


def rows(*offers):
    names = ("sku", "supply_price", "proposed_qty")
    cells = {f"{name}_{row}": cell for row, offer in enumerate(offers) for name, cell in zip(names, offer, strict=True)}
    return {**cells, "fulfillment_type": "other"}


def test_several_skus_make_several_drafts():
    first, second = SkuFactory.create_batch(2, stocked=20)
    offers = rows((first.pk, "1.50", 10), ("", "", ""), (second.pk, "2", 20))
    submit(signed_in(staff("operator")), commands.apply_for_skus, **offers)
    drafts = Supply.objects.order_by("pk").values_list("source_sku_value", "supply_price", "proposed_qty", "status")
    assert list(drafts) == [(first.pk, Decimal("1.50"), 10, "draft"), (second.pk, 2, 20, "draft")]


def test_one_bad_row_makes_no_draft():
    client, sku = signed_in(staff("operator")), SkuFactory()
    for offers, error in (
        (rows((sku.pk, "1", 1), (SkuFactory().pk, "", 1)), "supply_price_1"),
        (rows((sku.pk, "1", 1), (sku.pk, "2", 1)), "__all__"),
        (rows(), "__all__"),
    ):
        assert list(submit(client, commands.apply_for_skus, **offers).context["form"].errors) == [error]
    offers = [{"sku": one, "supply_price": Decimal(1), "proposed_qty": 1} for one in (sku, SkuFactory())]
    with refused("NOT_FOUND"):
        commands.apply_for_skus(by(leftovers.clerk(sku.product.merchant)), offers=offers)
    assert not Supply.objects.exists()


def test_a_missed_deadline_is_flagged_once_until_the_rest_is_sent_or_cancelled(time):
    late, punctual, idle = (approve(cycle.submitted_supply(1), delivery_days=3) for _ in range(3))
    clerk = leftovers.clerk(late.merchant)
    for supply in (late, punctual):
        commands.reserve_supply(root(), supply)
    commands.dispatch_supply(root(), punctual, quantity=1)
    overdue = Supply.objects.filter(overdue_since__isnull=False).order_by("pk")
    time.advance(days=2, hours=23)
    assert not overdue.exists()
    time.advance(hours=2)
    time.advance(hours=2)
    assert list(overdue.all()) == [late, idle]
    assert sum(late.supply_no in letter.body for letter in inbox(clerk, "supply.overdue")) == 1
    commands.cancel_remainder(root(), late, reason="Too late")
    commands.withdraw_supply(root(), idle, reason="Too late")
    assert not overdue.exists()


def test_an_activity_cannot_take_units_that_an_open_acquisition_counts_on():
    supply = cycle.accepted_supply(10)
    earlier = cycle.draft_activity(7, supply=supply)
    acquisition = leftovers.prepared(supply, 4)
    with refused("PUBLISH_BLOCKED"):
        publish_activity(root(), earlier)
    with refused("INSUFFICIENT_SUPPLY"):
        cycle.draft_activity(7, supply=supply)
    cycle.batch_on_sale(6, supply=supply)
    assert leftovers.executed(acquisition).status == "executed"
