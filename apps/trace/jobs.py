from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.catalog.jobs import EVERY, WARNING_PERIOD
from apps.core.background.jobs import job
from apps.trace import commands
from apps.trace.models import ArchiveMaterial


@job("trace.expire_material", commands.expire_material, label=_("Expire trace materials"), every=EVERY)
def past_their_date(now: datetime) -> QuerySet:
    return ArchiveMaterial.objects.filter(status=ArchiveMaterial.Status.EFFECTIVE, expire_at__lte=now)


@job("trace.remind_of_expiry", commands.remind_of_expiry, label=_("Remind of expiring trace materials"), every=EVERY)
def expiring_soon(now: datetime) -> QuerySet:
    return ArchiveMaterial.in_force(now).filter(reminded_at=None, expire_at__lte=now + WARNING_PERIOD)
