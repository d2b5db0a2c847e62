from apps.core.invariants import Problems, invariant
from apps.incidents.models import Incident
from apps.incidents.models.recalls import Recall


@invariant
def recalls_keep_their_incident_and_warning() -> Problems:
    for recall in Recall.objects.select_related("incident", "warning"):
        if recall.status == Recall.Status.ACTIVE and recall.incident.status not in Incident.OPEN:
            yield recall, "is under way, but its incident is closed"
        if (recall.status == Recall.Status.CALLED_OFF) != (recall.warning.lifted_at is not None):
            yield recall, "its public warning must be down when it is called off, and only then"
