"""Batches, workers, tasks and records, made the way that users make them."""

from datetime import timedelta
from decimal import Decimal

from apps.accounts.service.commands import grant_duty
from apps.core import clock
from apps.farm.adoption.models import Animal, BreedingBatch
from apps.farm.production import commands
from apps.farm.production.terms import WORK_TYPES
from apps.farm.production.work import business_day
from tests.factories import BuyerFactory, superuser
from tests.farm import rights
from tests.helpers import by, fresh


def office():
    return by(superuser())


def worker(*duties, root=None):
    """Service staff, by default with both farm duties everywhere."""
    user = BuyerFactory(kind="service")
    for duty_code in duties or ("farming", "husbandry"):
        grant_duty(office(), user, duty_code=duty_code, root=root)
    return fresh(user)


def plan_terms(days=100, **changes):
    period = {"plan_start_at": clock.now(), "plan_end_at": clock.now() + timedelta(days=days)}
    return {"name": "Spring batch", "expected_output_qty": Decimal(500), **period, **changes}


def planned_batch(on=None, crop=None, **terms):
    """`on` is a plot, an animal or a breeding batch."""
    if isinstance(on, Animal):
        return commands.plan_rearing(office(), enclosure=on.enclosure, breed=on.breed, **plan_terms(**terms))
    if isinstance(on, BreedingBatch):
        return commands.plan_rearing(office(), breeding_batch=on, **plan_terms(**terms))
    return commands.plan_planting(office(), plot=on or rights.plot(), crop=crop or rights.crop(), **plan_terms(**terms))


def running_batch(right=None, **terms):
    """For an allocated right, and so for its neighbours too."""
    on = right.current_allocation.asset if right else terms.pop("on", None)
    return commands.start_batch(office(), planned_batch(on, getattr(right, "crop", None), **terms))


def today():
    return business_day(clock.now())


def task(batch, assignee=None, work="watering", **terms):
    usual = {"title": "Water the beds", "task_type": WORK_TYPES[work], "due_on": today()}
    return commands.issue_task(office(), batch, assignee=assignee, **{**usual, **terms})


def record(batch, writer=None, content="Watered well", **inputs):
    ctx = by(writer) if writer else office()
    return commands.write_record(ctx, batch, event_type=WORK_TYPES["watering"], content=content, **inputs)


def published_record(batch, **inputs):
    return commands.approve_record(office(), record(batch, **inputs), publish=True)
