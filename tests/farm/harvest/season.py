"""From a running batch to a signed parcel, through the real commands."""

from decimal import Decimal
from typing import NamedTuple

from apps.accounts.models import Merchant
from apps.catalog.models import FreightTemplate
from apps.farm.harvest import commands
from apps.farm.harvest.models import OutputAllocation
from apps.farm.production import commands as production
from apps.farm.production.models import ProductionBatch
from apps.farm.rights.models import Right
from apps.fulfillment import commands as dispatch
from apps.orders.commands import approve_refund
from tests.factories import SkuFactory, WarehouseFactory, superuser
from tests.farm import rights
from tests.farm.either_kind import give_up
from tests.farm.production import plan_terms
from tests.fulfillment import deliveries
from tests.helpers import by, fresh, with_consent
from tests.worlds import built_once


class Season(NamedTuple):
    source: ProductionBatch
    rights: list[Right]


def root():
    return by(superuser())


def started(plan, **what):
    return production.start_batch(root(), plan(root(), **plan_terms(), **what))


@built_once
def garden(*promised, unit="kg", **terms):
    """One tenant of one plot for each promised quantity."""
    plot = rights.plot(area=1000)
    plans = {
        qty: rights.land_plan(
            plot, promised_qty=Decimal(qty), promised_unit=unit, sale_capacity=promised.count(qty), **terms
        )
        for qty in dict.fromkeys(promised)
    }
    tenants = [rights.allocated_right(plans[qty], plot) for qty in promised]
    return Season(started(production.plan_planting, plot=plot, crop=rights.crop()), tenants)


@built_once
def flock(*promised, **terms):
    hens = rights.breeding_batch(of=rights.breed("Hen", output_name="Eggs", unit_code="piece"))
    plans = [rights.adoption_plan(hens, promised_qty=Decimal(qty), promised_unit="piece", **terms) for qty in promised]
    adopters = [rights.allocated_right(plan, hens) for plan in plans]
    return Season(started(production.plan_rearing, breeding_batch=hens), adopters)


def by_weight():
    """10.00 for the first kilogram, and 2.00 for each further one."""
    prices = {"first_price": Decimal("10.00"), "step_price": Decimal("2.00")}
    return FreightTemplate.objects.create(merchant=Merchant.platform(), name="Kg", charge_by="weight", **prices)


def reported(source, quantity, shelf_days=30, **values):
    values.setdefault("warehouse", source.farm.warehouses.first() or WarehouseFactory(farm=source.farm))
    return commands.report_harvest(root(), source, quantity=Decimal(quantity), shelf_days=shelf_days, **values)


def passed(source, quantity, **values):
    return commands.inspect_output(root(), reported(source, quantity, **values), qualified_qty=Decimal(quantity))


def allocate(batch, **amounts):
    """Gives the round's allocations, in the order of the rights."""
    earlier = list(batch.allocations.values_list("pk", flat=True))
    commands.allocate_output(root(), batch, **{name: Decimal(amount) for name, amount in amounts.items()})
    return list(batch.allocations.exclude(pk__in=earlier).order_by("business_id"))


def allocated(quantity="10", **terms) -> OutputAllocation:
    """A tenant's whole entitlement, which is also the whole harvest."""
    return allocate(passed(garden(quantity, **terms).source, quantity))[0]


def sent(allocation, quantity=None):
    fulfillment = fresh(allocation.fulfillment)
    if fulfillment.status == "awaiting_address":
        deliveries.addressed(fulfillment)
    return deliveries.send(fulfillment, quantity)


def signed(package):
    return dispatch.receive_package(by(package.fulfillment.user), package)


def shop_sku(**values):
    return SkuFactory(product__merchant=Merchant.platform(), **values)


def on_sale(batch, units, sku=None, each="1"):
    with_consent(commands.sell_surplus, root(), batch, sku=sku or shop_sku(), units=units, unit_qty=Decimal(each))
    return batch.allocations.latest("pk")


def quantities(row, *names):
    row = fresh(row)
    return tuple(f"{getattr(row, f'{name}_qty').normalize():f}" for name in names)


def shares(allocations):
    return [quantities(allocation, "allocated")[0] for allocation in allocations]


def entitlement(right):
    """Remaining, on its way, delivered and refunded."""
    return quantities(right, "remaining", "on_the_way", "delivered", "refunded_unfulfilled")


def refunded(right, quantity):
    give_up(by(right.user), right, quantity=Decimal(quantity), reason="Enough")
    return approve_refund(root(), right.refunds.latest("pk").after_sale).amount
