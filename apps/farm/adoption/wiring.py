from apps.core.approvals.edits import WATCHES
from apps.core.scopes.grants import SCOPE_ROOTS
from apps.farm.adoption.in_use import KeptLivestock
from apps.farm.adoption.models import AdoptionOrder, AdoptionPlan, Animal, Enclosure
from apps.farm.rights.in_use import PlansAndRights
from apps.farm.rights.policy import LandAndAdoptionPolicy
from apps.farm.rights.prices import plan_stays_no_gift
from apps.orders.policies import ORDER_POLICIES
from apps.places.in_use import PLACE_USES

ORDER_POLICIES.add(AdoptionOrder.business_type, LandAndAdoptionPolicy())
PLACE_USES.add("adoption", PlansAndRights(AdoptionOrder))
WATCHES.add((AdoptionPlan._meta.label_lower, "plan_stays_no_gift"), plan_stays_no_gift)
SCOPE_ROOTS.add("enclosure", Enclosure)
SCOPE_ROOTS.add("asset", Animal)
PLACE_USES.add("livestock", KeptLivestock())
