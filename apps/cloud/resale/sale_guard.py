from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.catalog.models import Sku
from apps.catalog.sale_guards import SaleGuard
from apps.cloud.activities.models import Batch

PAST_SELLING = (Batch.Status.MATURED, Batch.Status.BUYING_BACK, Batch.Status.CLOSED)


class BatchesBeingResold(SaleGuard):
    def reason_to_keep_on_sale(self, skus: QuerySet[Sku]) -> str:
        """Holders' goods would silently stop selling while their batch runs to maturity."""
        batch = Batch.objects.filter(resale_sku__in=skus).exclude(status__in=PAST_SELLING).first()
        message = _("Batch %(batch)s is resold through this. To stop its sales for a while, pause its resale stock.")
        return message % {"batch": batch} if batch else ""
