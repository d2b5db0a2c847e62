from datetime import timedelta

from apps.accounts.models import Role
from apps.catalog import commands
from apps.core import clock
from tests.attachments.files import upload
from tests.factories import BuyerFactory, superuser
from tests.helpers import by

FACTS = {
    "source_type": "supplier",
    "supplier_name": "Hill Orchard",
    "origin_code": "360722",
    "public_description": "Picked after the frost.",
}


def merchant_user(merchant):
    user = BuyerFactory(kind="merchant", merchant=merchant)
    user.groups.add(Role.objects.get(name="merchant"))
    return user


def submitted_profile(product, **facts):
    profile = commands.create_profile(by(superuser()), product, **{**FACTS, **facts})
    return commands.submit_profile(by(superuser()), profile)


def approved_profile(product, supply_eligible=True, **facts):
    profile = submitted_profile(product, **facts)
    return commands.approve_profile(by(superuser()), profile, supply_eligible=supply_eligible, remark="Internal note")


def submitted_material(product, starts_in=-1, ends_in=100, number="R-1", kind="JPEG"):
    now = clock.now()
    return commands.submit_material(
        by(superuser()),
        product,
        material_type="test_report",
        material_no=number,
        issuer="Lab",
        file=upload(kind),
        effective_at=now + timedelta(days=starts_in),
        expire_at=ends_in and now + timedelta(days=ends_in),
    )


def approved_material(product, **options):
    return commands.approve_material(by(superuser()), submitted_material(product, **options))
