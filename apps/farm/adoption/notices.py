from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.farm.adoption.models import AdoptionOrder, Animal
from apps.farm.rights.notices import to_allocators
from apps.notifications.letters import Letters, notice
from apps.notifications.registry import Audience


@notice(
    "animal.died",
    Audience.STAFF,
    _("An adopted animal has died"),
    _("{animal} has died. Order {order_no} needs a replacement or a refund."),
)
def adopted_animal_died(ctx: Context, animal: Animal, payload: dict[str, Any]) -> Letters:
    for right in AdoptionOrder.objects.filter(
        current_allocation__animal_asset=animal, status__in=AdoptionOrder.IN_TERM
    ):
        yield from to_allocators(right, animal=str(animal))
