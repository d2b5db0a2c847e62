from django.db import models

from apps.core import clock
from apps.farm.rights.kinds import plan_model
from apps.farm.rights.models import Plan, Right
from apps.places.in_use import PlaceUse
from apps.places.models import Farm, Place, Plot, Zone


class PlansAndRights(PlaceUse):
    """Of one kind: its plans on sale, its rights that wait or run, and the plots allocated to them."""

    def __init__(self, model: type[Right]) -> None:
        self.model = model

    def record_using(self, place: Place) -> models.Model | None:
        if isinstance(place, Farm | Zone):
            here = {place._meta.model_name or "": place}
            on_sale = plan_model(self.model).objects.filter(status=Plan.Status.ON_SALE, **here).first()
            return on_sale or self.model.objects.filter(status__in=(*Right.WAITING, *Right.IN_TERM), **here).first()
        if isinstance(place, Plot) and "plot" in self.model.allocation_model().ASSETS:
            return self.model.allocation_model().live(clock.now()).filter(plot=place).first()
        return None
