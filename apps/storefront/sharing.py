"""What a shared link shows of a product, a sale, a plan or a diary entry. Only what anyone may see."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from functools import partial
from typing import Any

from django.conf import settings
from django.http import Http404, HttpRequest
from django.shortcuts import get_object_or_404
from django.utils.text import Truncator
from django.utils.translation import gettext as _

from apps.catalog.queries import shop_window
from apps.cloud.activities.queries import visible_activities
from apps.core import clock
from apps.core.display import moment
from apps.core.types.ids import is_id
from apps.farm.adoption.models import AdoptionPlan
from apps.farm.land.models import LandPlan
from apps.farm.production import timeline

TEXT_LENGTH = 80


@dataclass
class Card:
    title: str
    text: str
    image: str
    # Its screen in the shop. A diary entry has none, since a diary is its owner's; the link shows `entry`.
    screen: str = ""
    price: Decimal | None = None
    entry: dict[str, Any] | None = None

    def __post_init__(self) -> None:
        self.text = Truncator(" ".join(self.text.split())).chars(TEXT_LENGTH)


def _row(rows: Any, key: str) -> Any:
    return get_object_or_404(rows, pk=int(key) if is_id(key) else 0)


def _product(key: str) -> Card:
    product = _row(shop_window(clock.now()).prefetch_related(None), key)
    text = product.description or product.merchant.name
    return Card(product.name, text, product.image, f"product/{product.pk}", product.price)


def _sale(key: str) -> Card:
    sale = _row(visible_activities(clock.now()), key)
    offer = sale.skus.select_related("activity_product").earliest("activity_unit_price", "pk")
    period = {"goods": offer.activity_product.display_title, "start": moment(sale.start_at), "end": moment(sale.end_at)}
    text = _("%(goods)s, in a flash sale from %(start)s to %(end)s.") % period
    image = offer.activity_product.cover_image or offer.source_snapshot["image"]
    return Card(sale.name, text, image, f"sale/{sale.pk}", offer.activity_unit_price)


def _plan(model: Any, kind: str, key: str) -> Card:
    plan = _row(model.objects.filter(status=model.Status.ON_SALE), key)
    image = plan.cover_image or (plan.breed.image if kind == "adoption" else "") or plan.farm.cover_image
    return Card(plan.name, plan.introduction or plan.farm.name, image, f"plan/{kind}/{plan.pk}", plan.price)


def _diary(key: str) -> Card:
    event = timeline.shared(key)
    if event is None:
        raise Http404
    [entry] = timeline.present([event])
    farm = event.production_batch.farm
    title = f"{farm.name} · {entry['event_type']['name']}"
    return Card(title, entry["content"], next(iter(entry["photos"]), farm.cover_image), entry=entry)


CARDS: dict[str, Callable[[str], Card]] = {
    "product": _product,
    "sale": _sale,
    "land": partial(_plan, LandPlan, "land"),
    "adoption": partial(_plan, AdoptionPlan, "adoption"),
    "diary": _diary,
}


def card_of(kind: str, key: str) -> Card:
    if kind not in CARDS:
        raise Http404
    return CARDS[kind](key)


def public_address(request: HttpRequest, path: str) -> str:
    return request.build_absolute_uri(settings.PUBLIC_URL + path) if path.startswith("/") else path
