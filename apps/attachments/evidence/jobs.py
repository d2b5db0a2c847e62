from datetime import datetime, timedelta

from django.db.models import QuerySet

from apps.attachments.evidence.commands import expire_evidence
from apps.attachments.evidence.models import Evidence
from apps.core.background.jobs import job


@job("attachments.expire_evidence", expire_evidence, every=timedelta(minutes=10))
def left_unbound(now: datetime) -> QuerySet:
    return Evidence.objects.filter(status=Evidence.Status.TEMPORARY, expires_at__lte=now)
