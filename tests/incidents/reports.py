from apps.incidents import commands
from apps.incidents.models import INCIDENT_TYPES
from apps.incidents.subjects import SUBJECTS
from tests.farm.harvest.season import root


def reported(row, *flags, event_type="quality", ctx=None, **details):
    kind = next(kind for kind, subject in SUBJECTS.items() if isinstance(row, subject.model))
    what = {"event_type": INCIDENT_TYPES[event_type], "reason": "Mould", "freeze_flags": flags, **details}
    return commands.REPORT_ON[kind](ctx or root(), row, **what)


def dismissed(incident):
    return commands.dismiss_incident(root(), incident, outcome="false_alarm", reason="Tested clean")


def affected(incident):
    return {impact.target for impact in incident.impacts.all()}
