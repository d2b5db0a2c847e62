"""Field records and the public archives made of them. They hold no money or stock, so only `verify` judges them."""

from apps.farm.production import commands as production
from apps.farm.production.terms import WORK_TYPES
from apps.trace import commands
from tests.simulation.registry import Line

line = Line("trace")


@line.action(1.5)
def write_record(world):
    batch = world.pick(production.write_record)
    world.send(production.write_record, world.maker, batch, event_type=WORK_TYPES["watering"], content="Watered")


line.routine(3, production.approve_record, "checker", publish=True)
line.routine(0.3, production.reject_record, "checker")
line.routine(0.15, production.withdraw_record)
line.routine(0.6, commands.open_for_production)
line.routine(0.2, commands.open_for_output)
line.routine(1.2, commands.draft_version, title="This season")
line.routine(3, commands.submit_version)
line.routine(3, commands.approve_version, "checker")
line.routine(0.4, commands.reject_version, "checker")
line.routine(3, commands.publish_version)
line.routine(0.15, commands.withdraw_archive)
