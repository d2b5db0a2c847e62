"""Master data. Anything with a state or a journal is made through its commands instead."""

from decimal import Decimal
from itertools import count

import factory
from factory.django import DjangoModelFactory, Password

from apps.accounts.commands.scopes import save_scope
from apps.accounts.models import AdminScope, Merchant, Role, User
from apps.accounts.scope_kinds import domain_kinds
from apps.catalog.commands import adjust_stock
from apps.catalog.models import Product, Sku
from apps.core.commands import Context, transact
from apps.core.records import direct
from apps.core.scopes.domains import Domain
from apps.places.models import Farm, Warehouse
from apps.wallets.commands import approve_top_up, request_top_up

PASSWORD = "a-long-test-password"
references = count(1)


class BuyerFactory(DjangoModelFactory):
    class Meta:
        model = User

    username = factory.Sequence("user{}".format)
    password = Password(PASSWORD)


class AdminFactory(BuyerFactory):
    is_superuser = True


class MerchantFactory(DjangoModelFactory):
    class Meta:
        model = Merchant

    name = factory.Sequence("Merchant {}".format)


class ProductFactory(DjangoModelFactory):
    class Meta:
        model = Product

    merchant = factory.SubFactory(MerchantFactory)
    name = factory.Sequence("Oranges {}".format)
    unit_code = "box"


class SkuFactory(DjangoModelFactory):
    class Meta:
        model = Sku
        skip_postgeneration_save = True

    product = factory.SubFactory(ProductFactory)
    name = "5 kg"
    price = Decimal("15.00")

    @factory.post_generation
    def stocked(self, create, quantity):
        if quantity:
            adjust_stock(Context(), self, change=quantity, reason="Opening stock")
            self.refresh_from_db()


class FarmFactory(DjangoModelFactory):
    class Meta:
        model = Farm

    name = factory.Sequence("Farm {}".format)
    public_address = "Yuhang, Hangzhou"


class WarehouseFactory(DjangoModelFactory):
    class Meta:
        model = Warehouse

    farm = factory.SubFactory(FarmFactory)
    name = factory.Sequence("Warehouse {}".format)


def staff(*roles, domains=None, root=None):
    """Platform staff with ready-made roles. By default their scope is in every domain that `root` works in."""
    user = BuyerFactory(kind=User.Kind.PLATFORM)
    user.groups.set([Role.objects.get(name=name) for name in roles])
    kind = AdminScope.columns_for(root)["scope_type"]
    for domain in [each for each in Domain.values if kind in domain_kinds(each)] if domains is None else domains:
        transact(Context(), lambda ctx, domain=domain: save_scope(ctx, user, domain, root))
    return user


def superuser(name="root"):
    return next(iter(direct.select(User, username=name)), None) or AdminFactory(username=name)


def fund(buyer, amount):
    top_up = request_top_up(Context(superuser()), user=buyer, amount=Decimal(amount), reference=f"R{next(references)}")
    approve_top_up(Context(superuser("second")), top_up)
    return buyer


def funded_buyer(amount="10000.00"):
    return fund(BuyerFactory(), amount)
