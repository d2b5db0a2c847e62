"""Shares of two small plots, promised in kilograms and in jin."""

from apps.farm.land import commands
from tests.farm import rights as build
from tests.simulation.lines import rights
from tests.simulation.registry import Line

line = Line("land")


@line.set_up
def plots(world):
    world.zone, world.crop = build.zone(), build.crop(cycle_days=10)
    world.plots = [build.plot(area, world.zone) for area in (60, 140)]
    world.land_plans = [
        rights.new_plan(world, build.land_plan, world.plots[0], unit, weighed=weighed, sale_capacity=10)
        for unit, weighed in (("kg", True), ("jin", False))
    ]


@line.action(1.2)
def rent(world):
    rights.order(world, commands.rent_land, world.one_of(world.land_plans), crop_id=world.crop.pk)


rights.declare(line, commands, lambda world, right: world.one_of(world.plots))
