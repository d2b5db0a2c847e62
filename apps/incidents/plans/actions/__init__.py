"""What each step does. It takes its own locks, checks again that the plan still holds, and gives its result."""

from collections.abc import Callable

from django.db import models

from apps.core.commands import Context
from apps.incidents.models.plans import Remedy
from apps.incidents.models.steps import ExecutionStep
from apps.incidents.plans.actions import farm, pickups, refunds

Action = ExecutionStep.Action
ACTIONS: dict[str, Callable[[Context, ExecutionStep, Remedy], models.Model]] = {
    Action.TAKE_BACK: farm.take_back,
    Action.MAKE_UP: farm.make_up,
    Action.REPLACE: farm.replace,
    Action.DELAY: farm.delay,
    Action.RESHIP: farm.reship,
    Action.REFUND: refunds.refund,
    Action.EXTEND_PICKUP: pickups.extend,
    Action.SHIP_HOME: pickups.ship_home,
    Action.BUY_BACK: pickups.buy_back,
}
