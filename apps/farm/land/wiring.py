from apps.farm.land.models import LandOrder
from apps.farm.rights.setup import set_up

set_up(LandOrder)
