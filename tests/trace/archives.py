"""From a batch's records to its public page, through the real commands."""

from datetime import timedelta

from apps.catalog import commands as catalogue
from apps.core import clock
from apps.trace import commands
from tests.attachments.files import upload
from tests.factories import ProductFactory
from tests.farm.production import office, published_record, running_batch
from tests.helpers import fresh


def opened(batch=None, **record):
    batch = batch or running_batch()
    published_record(batch, **record)
    return commands.open_for_production(office(), batch)


def for_lot(lot):
    published_record(lot.production_batch)
    return published(commands.open_for_output(office(), lot))


def with_paper(archive, days=60, **values):
    period = {"effective_at": clock.now() - timedelta(days=1), "expire_at": clock.now() + timedelta(days=days)}
    usual = {"material_type": "test_report", "material_no": "R-1", "issuer": "Lab", "file": upload(), **period}
    commands.add_material(office(), archive, **{**usual, **values})
    return archive.materials.latest("pk")


def drafted(archive, title="Spring tomatoes", **inputs):
    return commands.draft_version(office(), archive, title=title, **inputs)


def approved(archive, **inputs):
    return commands.approve_version(office(), commands.submit_version(office(), drafted(archive, **inputs)))


def published(archive=None, **inputs):
    archive = archive or opened()
    commands.publish_version(office(), approved(archive, **inputs))
    return fresh(archive)


def farm_product(farm, product=None):
    product = product or ProductFactory(is_listed=True)
    facts = {"source_type": "farm", "farm": farm, "origin_code": "330110", "public_description": "Grown here"}
    profile = catalogue.submit_profile(office(), catalogue.create_profile(office(), product, **facts))
    catalogue.approve_profile(office(), profile, supply_eligible=True)
    return product
