"""Not being an app, this package is loaded by the two that build on it."""

from functools import partial

from django.db import models

from apps.core import clock
from apps.core.approvals.edits import watch
from apps.farm.rights import commands, invariants, jobs, notices  # noqa: F401
from apps.farm.rights.kinds import plan_model
from apps.farm.rights.models import Plan, Right
from apps.farm.rights.policy import POLICY
from apps.farm.rights.prices import plan_stays_no_gift
from apps.orders.policies import POLICIES
from apps.places.commands import IN_USE_CHECKS
from apps.places.models import Farm, Place, Plot, Zone


def _using(model: type[Right], place: Place) -> models.Model | None:
    if isinstance(place, Farm | Zone):
        here = {place._meta.model_name or "": place}
        on_sale = plan_model(model).objects.filter(status=Plan.Status.ON_SALE, **here).first()
        return on_sale or model.objects.filter(status__in=(*Right.WAITING, *Right.IN_TERM), **here).first()
    if isinstance(place, Plot) and "plot" in model.allocation_model().ASSETS:
        return model.allocation_model().live(clock.now()).filter(plot=place).first()
    return None


def set_up(model: type[Right]) -> None:
    POLICIES[model.business_type] = POLICY
    IN_USE_CHECKS[model.business_type] = partial(_using, model)
    watch(plan_model(model))(plan_stays_no_gift)
