from django.db.models import F, Q

from apps.core.approvals.models import Approval
from apps.core.invariants import Problems, invariant, walk


@invariant
def requests_were_confirmed_by_a_second_person() -> Problems:
    alone = Q(reviewed_by=None) | Q(reviewed_by=F("requested_by"))
    for approval in walk(Approval.objects.filter(alone, status=Approval.Status.SUCCEEDED)):
        yield approval, "was not confirmed by a second person"
