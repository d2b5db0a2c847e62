from apps.core.approvals.edits import WATCHES
from apps.farm.land.models import LandOrder, LandPlan
from apps.farm.rights.in_use import PlansAndRights
from apps.farm.rights.policy import LandAndAdoptionPolicy
from apps.farm.rights.prices import plan_stays_no_gift
from apps.orders.policies import ORDER_POLICIES
from apps.places.in_use import PLACE_USES

ORDER_POLICIES.add(LandOrder.business_type, LandAndAdoptionPolicy())
PLACE_USES.add("land", PlansAndRights(LandOrder))
WATCHES.add((LandPlan._meta.label_lower, "plan_stays_no_gift"), plan_stays_no_gift)
