from apps.core.scopes.grants import SCOPE_ROOTS
from apps.farm.adoption.models import AdoptionOrder, Animal, Enclosure
from apps.farm.adoption.queries import livestock_using
from apps.farm.rights.setup import set_up
from apps.places.commands import IN_USE_CHECKS

set_up(AdoptionOrder)
SCOPE_ROOTS.add("enclosure", Enclosure)
SCOPE_ROOTS.add("asset", Animal)
IN_USE_CHECKS["livestock"] = livestock_using
