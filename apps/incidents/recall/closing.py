from collections.abc import Iterator

from django.utils.translation import gettext as _

from apps.incidents.closing import ClosingCheck
from apps.incidents.models import Incident
from apps.incidents.models.recalls import Recall


class RecallUnderWay(ClosingCheck):
    def blockers(self, incident: Incident) -> Iterator[str]:
        """Its buyers are served through the incident."""
        for recall in Recall.objects.filter(incident=incident, status=Recall.Status.ACTIVE):
            yield _("Finish or call off the recall %(recall)s.") % {"recall": recall}
