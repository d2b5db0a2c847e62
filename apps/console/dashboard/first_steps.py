from typing import Any

from django.conf import settings
from django.http import HttpRequest
from django.urls import reverse
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.catalog.models import FreightTemplate, Product
from apps.cloud.activities.models import Activity
from apps.cloud.supply.models import Supply
from apps.console.navigation import unused_lines
from apps.core.display import admin_for, admin_url
from apps.core.switches.models import Switch
from apps.orders.models import Order
from apps.overseas.inventory.models import InboundPlan
from apps.payments.drivers import CLASSES, credentials
from apps.places.models import Farm, Warehouse
from apps.storefront.models import Agreement, ShopSettings


def first_steps(request: HttpRequest) -> list[tuple[str, str, bool]]:
    """(what, where, whether it is done), for whoever sets the platform up, until business begins."""
    if not request.user.has_perm("catalog.add_product") or Order.objects.exists() or InboundPlan.objects.exists():
        return []
    colleagues = User.objects.filter(kind=User.Kind.PLATFORM).exclude(pk=request.user.pk or 0)
    records: list[tuple[str, Any, Any]] = [
        (_("Add a colleague: money is reviewed by a second person"), User, colleagues),
        (_("Give the shop its name, logo and contact"), ShopSettings, ShopSettings.objects.exclude(name="")),
        (_("Publish the terms and the privacy policy"), Agreement, Agreement.objects.filter(kind="privacy")),
        (_("Set up shipping: what buyers pay for delivery"), FreightTemplate, FreightTemplate.objects),
        (_("Add a product, with its variants and stock"), Product, Product.objects),
    ]
    if Switch.Code.CLOUD not in unused_lines():
        records += [
            (_("Add the farm or site where your warehouse stands"), Farm, Farm.objects),
            (_("Add a warehouse"), Warehouse, Warehouse.objects),
            (_("Take goods into the warehouse"), Supply, Supply.objects.exclude(accepted_at=None)),
            (_("Plan the first flash sale"), Activity, Activity.objects),
        ]
    # These two are settings of the server, so they lead to the handbook.
    handbook = f"{reverse('handbook')}system/"
    takes_payments = any(all(credentials(provider).values()) for provider in CLASSES)
    return [
        (_("Set the site's public address (PUBLIC_URL)"), handbook, bool(settings.PUBLIC_URL)),
        (_("Connect WeChat Pay or Alipay"), handbook, takes_payments),
        *(
            (text, admin_url(page, "changelist"), proof.exists())
            for text, model, proof in records
            if (page := admin_for(request, model))
        ),
    ]
