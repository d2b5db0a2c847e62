from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_safe


@require_safe
def shop(request: HttpRequest) -> HttpResponse:
    response = render(request, "shop/page.html")
    # WeChat opens an H5 payment only for a Referer from the registered domain, and Django's default sends none.
    response["Referrer-Policy"] = "strict-origin-when-cross-origin"
    return response


@require_safe
def back_from_provider(request: HttpRequest, pk: int) -> HttpResponse:
    """Providers add a query to the address that they return to, and may drop its fragment."""
    return redirect(f"{reverse('shop')}#/cashier/{pk}")
