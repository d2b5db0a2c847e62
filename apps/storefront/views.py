from io import BytesIO
from typing import Any

from django.core.cache import cache
from django.http import FileResponse, Http404, HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils import timezone, translation
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from apps.core import clock, shared_replies
from apps.core.errors import BusinessError
from apps.core.views import refusal
from apps.storefront import own_data
from apps.storefront.api.basics import labels
from apps.storefront.api.site import SiteSerializer
from apps.storefront.colours import palette
from apps.storefront.models import ShopSettings
from apps.storefront.sharing import Card, card_of, public_address

DOWNLOADS_AN_HOUR = 10


def _branded(request: HttpRequest, card: Card | None = None) -> dict[str, Any]:
    shop = ShopSettings.load()
    card = card or Card(str(shop), shop.slogan, shop.logo)
    image = card.image or shop.logo
    return {
        "shop": shop,
        "palette": palette(shop.colour),
        "card": card,
        "card_image": public_address(request, f"{image}?w=400" if image.startswith("/") else image),
        "card_url": public_address(request, request.path),
    }


@require_safe
def shop(request: HttpRequest) -> HttpResponse:
    branded = _branded(request)
    basics = {"site": SiteSerializer(branded["shop"]).data, "labels": labels()}
    response = render(request, "shop/page.html", {**branded, "basics": basics})
    # WeChat opens an H5 payment only for a Referer from the registered domain, and Django's default sends none.
    response["Referrer-Policy"] = "strict-origin-when-cross-origin"
    return shared_replies.shared(response)


@require_safe
def back_from_provider(request: HttpRequest, pk: int) -> HttpResponse:
    """Providers add a query to the address that they return to, and may drop its fragment."""
    return redirect(f"{reverse('shop')}#/cashier/{pk}")


@require_safe
def shared(request: HttpRequest, kind: str, key: str) -> HttpResponse:
    """A chat app reads its tags, and sees no fragment. A person is sent on into the shop."""
    try:
        return shared_replies.shared(render(request, "shop/shared.html", _branded(request, card_of(kind, key))))
    except Http404:
        gone = Card(_("What was shared here is no longer on offer."), "", "")
        return render(request, "shop/shared.html", _branded(request, gone), status=404)


@require_safe
@never_cache
def own_data_file(request: HttpRequest, token: str) -> HttpResponseBase:
    if not (found := own_data.read(token)):
        message = _("This link has expired. Ask for a new one in the shop, under your account.")
        return refusal(request, BusinessError("LINK_EXPIRED", message, status=404))
    user, language = found
    key = f"own-data:{user.pk}"
    cache.add(key, 0, 3600)
    if (cache.incr(key) or 0) > DOWNLOADS_AN_HOUR:
        message = _("Your data can be downloaded %(limit)s times an hour.") % {"limit": DOWNLOADS_AN_HOUR}
        return refusal(request, BusinessError("THROTTLED", message, status=429))
    with translation.override(language):
        name = _("my-data-%(day)s.xlsx") % {"day": timezone.localdate(clock.now())}
        return FileResponse(BytesIO(own_data.workbook(user)), as_attachment=True, filename=name)
