from apps.incidents.closing import CLOSING_CHECKS
from apps.incidents.panels import INCIDENT_PANELS
from apps.incidents.plans.closing import AdoptersOfDeadAnimal, UnfinishedPlans
from apps.incidents.plans.panel import PlansPanel

CLOSING_CHECKS.add("plans", UnfinishedPlans())
CLOSING_CHECKS.add("adopters", AdoptersOfDeadAnimal())
INCIDENT_PANELS.add("plans", PlansPanel())
