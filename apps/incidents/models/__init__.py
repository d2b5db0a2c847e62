from apps.incidents.models import plans, recalls, steps
from apps.incidents.models.incidents import INCIDENT_TYPES, Impact, Incident

__all__ = ["INCIDENT_TYPES", "Impact", "Incident", "plans", "recalls", "steps"]
