"""A small warehouse, built through the real commands."""

from itertools import count

from apps.accounts.models import User
from apps.accounts.service.commands import grant_duty
from apps.core import clock
from apps.overseas.inventory import commands, lists, queries
from apps.overseas.inventory.models import Customer, Position, StockPallet
from apps.overseas.inventory.models.stock import BUCKETS
from apps.overseas.resources.commands import import_locations
from apps.overseas.resources.models import OverseasWarehouse, Pallet
from apps.overseas.resources.slot_lists import Slot
from tests.factories import BuyerFactory, staff
from tests.helpers import Api, by

numbers = count(1)


class Site:
    """Customers ACME and BETA each have the SKUs MUG and LAMP."""

    def __init__(self, *slots, code="LAX1", **settings):
        self.warehouse = OverseasWarehouse.objects.create(code=code, name="Los Angeles", **settings)
        self.acme, self.beta = (
            Customer.objects.create(warehouse_id=self.warehouse.pk, code=name, name=name) for name in ("ACME", "BETA")
        )
        for customer in (self.acme, self.beta):
            for sku in ("MUG", "LAMP"):
                customer.skus.create(code=sku, name=sku.title())
        self.add_slots(*slots)
        self.boss = staff("overseas", domains=["overseas"], root=self.warehouse)
        self.worker = self.hire()

    def hire(self, duty="warehouse", user=None):
        user = user or BuyerFactory(kind=User.Kind.SERVICE)
        grant_duty(by(None), user, duty_code=duty, root=self.warehouse)
        return user

    def add_slots(self, *codes):
        import_locations(by(None), self.warehouse, slots=[Slot(1, code, "DRY") for code in codes])

    def slot(self, code):
        return self.warehouse.locations.get(location_code=code)

    def pallet(self, code):
        return StockPallet.objects.get(warehouse_id=self.warehouse.pk, pallet_code=code)

    def plan(self, cartons="MUG 1 10", customer=None):
        lines, container = lists.typed_cartons(cartons), f"BOX{next(numbers)}"
        plan = commands.create_plan(by(self.boss), customer=customer or self.acme, container_no=container, lines=lines)
        return commands.confirm_arrival(by(self.worker), plan)

    def scan(self, plan, pallet_code, **differences):
        carton = plan.cartons.filter(pallet=None).earliest("pk").carton_code
        return commands.scan_carton(by(self.worker), plan, pallet_code=pallet_code, carton_code=carton, **differences)

    def received(self, code=None, cartons="MUG 1 10", customer=None, at=None):
        """A pallet with posted stock, in the receiving area unless `at` names a slot."""
        plan, code = self.plan(cartons, customer), code or f"P{next(numbers)}"
        commands.add_pallet(by(self.worker), plan, pallet_code=code)
        for _ in range(plan.cartons.count()):
            self.scan(plan, code)
        commands.post_pallet(by(self.worker), plan, pallet_code=code)
        if at:
            commands.move_pallet(by(self.boss), self.pallet(code), location_code=at, override=True, reason="Set-up")
        return self.pallet(code)

    def crowded(self, positions, at="RECEIVING"):
        """A pallet with many stock positions."""
        code, today = f"P{next(numbers)}", clock.now().astimezone(self.warehouse.zone).date()
        rows = [lists.OpeningStock(n, code, at, "ACME", f"SKU{n}", 5, today, "Goods") for n in range(positions)]
        return commands.import_opening_stock(by(self.boss), warehouse=self.warehouse, rows=rows)

    def move(self, pallet, target, key="", **wish):
        return commands.move_by_pda(by(self.worker, request_id=key), pallet, location_code=target, **wish)

    def order(self, lines="MUG 10", customer=None, **details):
        details |= {"customer": customer or self.acme, "lines": lists.typed_order_lines(lines)}
        return commands.create_order(by(self.boss), ship_to="Ontario, CA", **details)

    def picked(self, lines="MUG 10", customer=None, **details):
        order = commands.allocate(by(self.worker), self.order(lines, customer, **details))
        for task in order.tasks.all():
            commands.pick(by(self.worker), task, pallet_code=str(task.pallet), quantity=task.quantity)
        return order

    def ship(self, lines="MUG 10", customer=None):
        order = commands.load(by(self.worker), self.picked(lines, customer), vehicle="T1")
        return commands.dispatch(by(self.worker), order)

    def short(self, lines="MUG 10", lacking=3):
        """An order whose first pick finds too few units."""
        order = commands.allocate(by(self.worker), self.order(lines))
        task = order.tasks.get()
        commands.pick(by(self.worker), task, pallet_code=str(task.pallet), quantity=task.quantity - lacking)
        return commands.short_pick(by(self.worker), task, reason="Not there").order

    def load(self, *orders, vehicle="T9"):
        load = commands.create_load(by(self.boss), warehouse=self.warehouse, vehicle=vehicle)
        return commands.add_orders(by(self.boss), load, orders=orders) if orders else load

    def pda(self, user=None):
        return Api(user or self.worker, "/api/pda/v1/")

    def platform(self, user=None):
        return Api(user or self.boss, "/api/platform/v1/")


def physical(pallet):
    return Pallet.objects.get(pk=pallet.pk)


def state(pallet):
    return queries.states([queries.survey(pallet.pk)])[0]


def places(pallet):
    """Every slot code that the pallet, its locks, its stock or its plans name. One, if all is well."""
    real, codes = physical(pallet), dict(physical(pallet).warehouse.locations.values_list("pk", "location_code"))
    ids = {
        real.location_id,
        StockPallet.objects.get(pk=pallet.pk).warehouse_location_id,
        *real.locks.filter(status="ACTIVE").values_list("location", flat=True),
        *pallet.plan_pallets.exclude(status="CLOSED").values_list("warehouse_location_id", flat=True),
        *pallet.positions.values_list("warehouse_location_id", flat=True),
    }
    return {codes.get(pk) for pk in ids} | {
        code or None for code in pallet.positions.values_list("warehouse_location_code", flat=True)
    }


def buckets(pallet):
    """The buckets that hold anything, summed over the pallet."""
    rows = list(Position.objects.filter(pallet=pallet.pk))
    return {name: total for name in BUCKETS if (total := sum(getattr(row, f"{name}_qty") for row in rows))}


def seen(pallet):
    """What an office user saw, as the platform API wants it."""
    now = state(pallet)
    source = {"sourceLocationId": now.location.id, "sourceLocationVersion": now.location.version}
    return {"palletVersion": now.pallet_version, **source}
