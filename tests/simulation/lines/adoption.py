"""Shares of a flock of hens, and single sheep."""

from apps.farm.adoption import commands
from apps.farm.adoption.commands.livestock import record_death
from apps.farm.adoption.models import Animal
from tests.farm import rights as build
from tests.simulation.lines import rights
from tests.simulation.registry import Line

line = Line("adoption")


@line.set_up
def livestock(world):
    pen, hen = build.enclosure(world.zone), build.breed("Hen", output_name="Eggs", unit_code="piece", cycle_days=10)
    world.hens = build.breeding_batch(12, pen, hen, days=2000)
    sheep = [build.animal(pen, build.breed(cycle_days=12)) for _sheep in range(10)]
    world.adoption_plans = [
        rights.new_plan(world, build.adoption_plan, world.hens, "piece", sale_capacity=12),
        rights.new_plan(world, build.adoption_plan, sheep[0], "kg", sale_capacity=6),
    ]


def any_sheep(world):
    return world.any_row(Animal, status=Animal.Status.ON_FARM)


@line.action(1)
def order(world):
    rights.order(world, commands.adopt, world.one_of(world.adoption_plans))


line.routine(0.1, record_death)
rights.declare(
    line, commands, lambda world, right: world.hens if right.allocation_mode == "share" else any_sheep(world)
)
