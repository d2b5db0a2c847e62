from decimal import Decimal

import pytest
from django.db import IntegrityError, transaction

from apps.accounts.models import Role
from apps.catalog.commands import adjust_stock
from apps.cloud.supply import commands
from apps.cloud.supply.admin.supplies import SupplyAdmin
from apps.cloud.supply.models import Supply
from apps.cloud.supply.portal import SupplyPage
from apps.cloud.supply.return_forms import ReturnForm
from apps.core.operations.bulk_commands import start_bulk_command
from apps.places.commands import disable_warehouse
from apps.places.models import WarehouseLocation
from tests.cloud import cycle, leftovers
from tests.cloud.cycle import root
from tests.factories import BuyerFactory, SkuFactory, WarehouseFactory, staff, superuser
from tests.helpers import assert_consistent, by, corrupt, fresh, record_url, refused, run_jobs, signed_in, submit

pytestmark = pytest.mark.django_db


def quantities(supply, *names):
    supply = fresh(supply)
    return tuple(getattr(supply, f"{name}_qty") for name in names)


def test_stock_moves_only_when_it_is_reserved():
    supply = cycle.submitted_supply(100)
    commands.approve_supply(root(), supply, approved_qty=80, warehouse=WarehouseFactory())
    assert fresh(supply.source_sku_value).stock == 100
    assert commands.reserve_supply(root(), supply).status == "pending_delivery"
    assert fresh(supply.source_sku_value).stock == 20
    assert_consistent()


def test_every_unit_is_accounted_for_over_several_deliveries():
    supply = cycle.reserved_supply(100)
    first = commands.dispatch_supply(root(), supply, quantity=60)
    assert fresh(supply).status == "inspecting"
    inspection = commands.inspect_delivery(root(), first, accepted_qty=40, rejected_qty=5, pending_qty=10)
    assert quantities(supply, "source_reserved", "delivered", "shortage") == (40, 55, 5)
    assert fresh(supply).status == "partially_accepted"
    assert_consistent()

    commands.reinspect(root(), inspection, accepted_qty=7, rejected_qty=3)
    commands.inspect_delivery(root(), commands.dispatch_supply(root(), supply, quantity=25), accepted_qty=25)
    supply = commands.cancel_remainder(root(), supply, reason="No more")
    assert quantities(supply, "accepted", "rejected", "shortage", "cancelled") == (72, 8, 5, 15)
    assert (supply.status, supply.accepted_at is not None) == ("accepted", True)
    assert fresh(supply.source_sku_value).stock == 20
    assert_consistent()


def test_a_supply_with_everything_refused_needs_attention():
    supply = cycle.reserved_supply(5)
    commands.inspect_delivery(
        root(), commands.dispatch_supply(root(), supply, quantity=5), accepted_qty=0, rejected_qty=5
    )
    assert fresh(supply).status == "exception"


def test_a_rejected_application_can_be_corrected_and_sent_again():
    supply = commands.reject_supply(root(), cycle.submitted_supply(), reason="Too dear")
    commands.edit_supply(root(), supply, supply_price=Decimal("5.00"), proposed_qty=50, fulfillment_type="other")
    assert commands.submit_supply(root(), supply).status == "pending_audit"


def test_an_approved_application_can_be_withdrawn_before_it_is_reserved():
    supply = commands.approve_supply(root(), cycle.submitted_supply(), approved_qty=9, warehouse=WarehouseFactory())
    assert commands.withdraw_supply(root(), supply, reason="Sold elsewhere").cancelled_qty == 9
    assert_consistent()


def test_more_than_proposed_cannot_be_approved():
    with refused("INVALID_INPUT"):
        commands.approve_supply(root(), cycle.submitted_supply(10), approved_qty=11, warehouse=WarehouseFactory())


def test_more_than_the_source_has_cannot_be_reserved():
    supply = commands.approve_supply(root(), cycle.submitted_supply(10), approved_qty=10, warehouse=WarehouseFactory())
    adjust_stock(root(), supply.source_sku_value, change=-1, reason="Spoiled")
    with refused("INSUFFICIENT_STOCK"):
        commands.reserve_supply(root(), supply)
    assert (fresh(supply).status, fresh(supply.source_sku_value).stock) == ("pending_reserve", 9)


def test_counts_that_do_not_add_up_are_refused():
    supply = cycle.reserved_supply(10)
    with refused("INVALID_INPUT"):
        commands.dispatch_supply(root(), supply, quantity=11)
    delivery = commands.dispatch_supply(root(), supply, quantity=10)
    with refused("INVALID_INPUT"):
        commands.inspect_delivery(root(), delivery, accepted_qty=10, rejected_qty=1)
    elsewhere = WarehouseLocation.objects.create(warehouse=WarehouseFactory(), location_no="A1")
    with refused("INVALID_INPUT"):
        commands.inspect_delivery(root(), delivery, accepted_qty=10, location=elsewhere)
    inspection = commands.inspect_delivery(root(), delivery, accepted_qty=6, pending_qty=4)
    with refused("INVALID_INPUT"):
        commands.reinspect(root(), inspection, accepted_qty=3)
    assert_consistent()


@pytest.mark.parametrize("column", ["shortage_qty", "rejected_qty", "cloud_available_qty"])
def test_the_database_holds_the_three_equations(column):
    supply = cycle.accepted_supply(10)
    with pytest.raises(IntegrityError), transaction.atomic():
        corrupt(supply, **{column: 3})


def test_a_disabled_sku_cannot_be_supplied():
    with refused("SOURCE_UNAVAILABLE"):
        cycle.submitted_supply(sku=SkuFactory(is_active=False))


def test_a_warehouse_with_goods_cannot_be_disabled():
    supply = cycle.accepted_supply()
    with refused("PLACE_IN_USE") as refusal:
        disable_warehouse(root(), supply.warehouse, reason="Closing")
    assert supply.supply_no in refusal.value.message


def test_merchant_staff_reach_only_their_own_supplies():
    mine, theirs = cycle.submitted_supply(), cycle.submitted_supply()
    clerk = BuyerFactory(kind="merchant", merchant=mine.merchant)
    clerk.groups.add(Role.objects.get(name="merchant"))
    with refused("NOT_FOUND"):
        commands.withdraw_supply(by(clerk), theirs, reason="Not mine")
    with refused("PERMISSION_DENIED"):
        commands.approve_supply(by(clerk), mine, approved_qty=1, warehouse=WarehouseFactory())
    assert commands.withdraw_supply(by(clerk), mine, reason="Changed plans").status == "closed"


def test_the_audit_screen_warns_of_low_stock_and_a_high_price():
    supply = cycle.submitted_supply(10, SkuFactory(stocked=10, price=Decimal("5.00")))
    adjust_stock(root(), supply.source_sku_value, change=-6, reason="Spoiled")
    page = signed_in(staff("reviewer")).get(f"{record_url(supply)}do/CW_SUPPLY_APPROVE/").text
    assert "has only 4 in stock" in page
    assert "above the SKU" in page
    with refused("INSUFFICIENT_STOCK"):
        commands.approve_supply(root(), supply, approved_qty=5, warehouse=WarehouseFactory())


def test_more_than_the_stock_is_refused_when_it_is_applied_for():
    sku = SkuFactory(stocked=120)
    page = submit(
        signed_in(staff("operator")), commands.apply_to_supply, sku=sku.pk, supply_price=5, proposed_qty=999_999
    )
    assert f"has 120 {sku.product.unit_code} in stock, so 999999 cannot" in page.text
    offers = [{"sku": each, "supply_price": Decimal(5), "proposed_qty": 121} for each in (sku, SkuFactory())]
    with refused("INSUFFICIENT_STOCK") as refusal:
        commands.apply_for_skus(root(), offers=offers)
    assert (refusal.value.message.count("121 cannot"), Supply.objects.count()) == (2, 0)
    draft = commands.apply_to_supply(root(), sku=sku, supply_price=Decimal(5), proposed_qty=120)
    with refused("INSUFFICIENT_STOCK"):
        commands.edit_supply(root(), draft, supply_price=Decimal(5), proposed_qty=121)
    adjust_stock(root(), sku, change=-1, reason="Spoiled")
    with refused("INSUFFICIENT_STOCK"):
        commands.submit_supply(root(), draft)


def test_a_supply_stays_in_both_queues_until_its_last_unit_is_sent():
    supply = commands.approve_supply(root(), cycle.submitted_supply(10), approved_qty=10, warehouse=WarehouseFactory())
    operator, merchant = signed_in(staff("operator")), signed_in(leftovers.clerk(supply.merchant))

    def waiting():
        lists = ((operator, "admin", SupplyAdmin.queues[1]), (merchant, "merchant", SupplyPage.queues[3]))
        pages = (client.get(f"/{site}/supply/supply/", queue.lookups) for client, site, queue in lists)
        return [page.context["cl"].result_count for page in pages]

    assert waiting() == [1, 0]
    commands.reserve_supply(root(), supply)
    delivery = commands.dispatch_supply(root(), supply, quantity=4)
    assert waiting() == [1, 1]
    commands.inspect_delivery(root(), delivery, accepted_qty=4)
    assert waiting() == [1, 1]
    commands.dispatch_supply(root(), supply, quantity=6)
    assert waiting() == [0, 0]


def test_a_return_starts_from_the_refused_units_and_never_from_all_the_good_ones():
    supply = cycle.reserved_supply(10)
    delivery = commands.dispatch_supply(root(), supply, quantity=10)
    commands.inspect_delivery(root(), delivery, accepted_qty=8, rejected_qty=2)

    def start():
        form = ReturnForm(actor=superuser(), target=fresh(supply))
        return form.fields["kind"].choices[0][0], form.initial["quantity"]

    assert start() == ("refused", 2)
    commands.request_return(root(), supply, kind="refused", quantity=2, reason="Bruised")
    assert start() == ("accepted", None)


def test_bulk_review_follows_the_last_terms_and_leaves_what_needs_a_look():
    reviewer, warehouse, sku = staff("reviewer"), WarehouseFactory(), SkuFactory(stocked=50)
    first, second, usual = (cycle.submitted_supply(10, sku) for _ in range(3))
    assert commands.approve_as_proposed(by(reviewer), first).warehouse == warehouse
    terms = {"warehouse": WarehouseFactory(), "unit_charge": Decimal("0.50"), "delivery_days": 4}
    commands.approve_supply(by(reviewer), second, approved_qty=9, **terms)
    newcomer = cycle.submitted_supply(1)
    dear = cycle.submitted_supply(1, SkuFactory(product=sku.product, name="1 kg", price=Decimal(1), stocked=1))
    versions = {supply.pk: supply.version for supply in (usual, newcomer, dear)}
    operation = start_bulk_command(by(reviewer), code=commands.approve_as_proposed.code, versions=versions, remarks={})
    run_jobs()
    usual, results = fresh(usual), [result for _row, result in fresh(operation).findings[2:]]
    assert (usual.approved_qty, usual.warehouse, usual.unit_charge) == (10, terms["warehouse"], Decimal("0.50"))
    assert (usual.audit_by, (usual.delivery_due_at - usual.audit_at).days) == (reviewer, 4)
    assert ("warehouse must be chosen" in results[0], "above the SKU" in results[1]) == (True, True)

    versions = dict.fromkeys([newcomer.pk, dear.pk])
    start_bulk_command(by(reviewer), code=commands.reject_supply.code, versions=versions, remarks={"reason": "No room"})
    run_jobs()
    assert Supply.objects.filter(status="rejected", audit_remark="No room").count() == 2


@pytest.mark.parametrize("price", ["0.001", "-1", "0", "NaN", "1e30"])
def test_a_bad_price_is_refused_in_the_dialog(price):
    terms = {"sku": SkuFactory().pk, "supply_price": price, "proposed_qty": 1, "fulfillment_type": "other"}
    page = submit(signed_in(staff("operator")), commands.apply_to_supply, **terms)
    assert list(page.context["form"].errors) == ["supply_price"]
    assert not Supply.objects.exists()
