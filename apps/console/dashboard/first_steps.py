from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.accounts.models import Merchant, User
from apps.catalog.models import FreightTemplate, Product, Sku, StockFlow
from apps.cloud.activities.models import Activity
from apps.cloud.supply.models import Supply
from apps.core.display import admin_for, admin_url
from apps.orders.models import Order
from apps.overseas.inventory.models import InboundPlan
from apps.places.models import Farm, Warehouse


def first_steps(request: HttpRequest) -> list[tuple[str, str, bool]]:
    """(what, where, whether it is done), for whoever sets the platform up, until business begins."""
    if not request.user.has_perm("catalog.add_product") or Order.objects.exists() or InboundPlan.objects.exists():
        return []
    colleagues = User.objects.filter(kind=User.Kind.PLATFORM).exclude(pk=request.user.pk or 0)
    steps: list[tuple[str, Any, Any]] = [
        (_("Add a colleague: money is reviewed by a second person"), User, colleagues),
        (_("Add a merchant"), Merchant, Merchant.objects.filter(is_platform=None)),
        (_("Set what buyers pay for delivery"), FreightTemplate, FreightTemplate.objects),
        (_("Add a product"), Product, Product.objects),
        (_("Enter its stock"), Sku, StockFlow.objects),
        (_("Add a farm"), Farm, Farm.objects),
        (_("Add a warehouse"), Warehouse, Warehouse.objects),
        (_("Take a merchant's supply into the warehouse"), Supply, Supply.objects.exclude(accepted_at=None)),
        (_("Plan the first flash sale"), Activity, Activity.objects),
    ]
    return [
        (text, admin_url(page, "changelist"), proof.exists())
        for text, model, proof in steps
        if (page := admin_for(request, model))
    ]
