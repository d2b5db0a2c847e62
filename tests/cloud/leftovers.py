"""Takes a supply's returns and acquisitions to any stage."""

from decimal import Decimal

from apps.accounts.models import Role
from apps.cloud.supply import commands
from tests.cloud import cycle
from tests.cloud.cycle import root
from tests.factories import BuyerFactory, superuser
from tests.helpers import by, fresh


def clerk(merchant):
    user = BuyerFactory(kind="merchant", merchant=merchant)
    user.groups.add(Role.objects.get(name="merchant"))
    return user


def supplier(row):
    return by(clerk(row.merchant))


def partly_refused(accepted=6, refused=4):
    supply = cycle.reserved_supply(accepted + refused)
    delivery = commands.dispatch_supply(root(), supply, quantity=accepted + refused)
    commands.inspect_delivery(root(), delivery, accepted_qty=accepted, rejected_qty=refused)
    return fresh(supply)


def requested(supply, quantity=10, kind="accepted"):
    return commands.request_return(root(), supply, kind=kind, quantity=quantity, reason="Unsold")


def sent(supply, quantity=10, kind="accepted"):
    return commands.dispatch_return(root(), requested(supply, quantity, kind), handover_method="collected")


def disputed(supply, quantity=10, received=7, kind="accepted"):
    return commands.dispute_return(
        supplier(supply), sent(supply, quantity, kind), received_qty=received, reason="Short"
    )


def prepared(supply, quantity=4, price="5.00", **options):
    return commands.prepare_acquisition(
        root(), supply, quantity=quantity, unit_price=Decimal(price), reason="Agreed", **options
    )


def approved(acquisition):
    return commands.approve_acquisition(by(superuser("second")), acquisition)


def executed(acquisition):
    return commands.execute_acquisition(root(), approved(acquisition))


def source_stock(supply):
    return fresh(supply.source_sku_value).stock
