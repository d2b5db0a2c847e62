from datetime import datetime

from django.db.models import QuerySet
from django.utils.translation import gettext_lazy as _

from apps.core.background.jobs import job
from apps.core.background.marks import marked
from apps.fulfillment import commands
from apps.fulfillment.losses.queries import with_freight_unsent
from apps.fulfillment.models import OutputFreightOrder
from apps.fulfillment.models.freight import FREIGHT_TO_REFUND


@job("fulfillment.refund_lost_freight", commands.refund_output_freight, label=_("Refund the freight of lost harvests"))
def freight_of_lost(now: datetime) -> QuerySet:
    unsent = with_freight_unsent().filter(package__fulfillment__in=marked(FREIGHT_TO_REFUND, now))
    return OutputFreightOrder.objects.filter(pk__in=unsent.values("package__fulfillment__current_freight_order"))
