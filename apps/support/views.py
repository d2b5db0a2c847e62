"""One page with all that a buyer may ring about. Each list is the viewer's own, narrowed to the buyer."""

from collections.abc import Collection
from typing import Any

from django.apps import apps
from django.contrib import admin
from django.core.paginator import Paginator
from django.http import Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import reverse
from django.utils.text import capfirst
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.core.admin import buttons
from apps.core.display import admin_for
from apps.core.scopes.domains import Domain
from apps.core.scopes.grants import whole_domains

ROWS_SHOWN = 5
# Model -> its path to the buyer.
LISTS = {
    "console.buyernote": "user",
    "orders.order": "user",
    "orders.aftersale": "user",
    "fulfillment.fulfillment": "user",
    "fulfillment.package": "fulfillment__user",
    "purchases.pickup": "user",
    "purchases.purchase": "user",
    "purchases.holding": "user",
    "land.landorder": "user",
    "adoption.adoptionorder": "user",
    "incidents.incident": "impacts__user_id",
    "incidents.remedy": "user",
    "payments.payment": "user",
    "payments.refund": "payment__user",
    "wallets.wallet": "user",
    "wallets.bill": "wallet__user",
    "wallets.withdrawal": "user",
    "console.goodwillcredit": "user",
    "orders.usercoupon": "user",
    "notifications.notificationlog": "receiver",
}


def _withheld(user: Any, shown: Collection[str]) -> dict[str, list[Any]]:
    """It does not depend on the buyer, so it gives nothing away about them."""
    whole = set(Domain.values if user.is_superuser else whole_domains(user))
    no_permission, no_scope = [], []
    for label in LISTS:
        model: Any = apps.get_model(label)
        name = capfirst(model._meta.verbose_name_plural)
        if label not in shown:
            no_permission.append(name)
        elif not whole & set(model.scope.domains):
            no_scope.append(f"{name} ({' / '.join(str(Domain(domain).label) for domain in model.scope.domains)})")
    return {"no_permission": no_permission, "no_scope": no_scope}


def buyer_page(request: HttpRequest, pk: int, only: str = "") -> HttpResponse:
    """The latest rows of every list, or with `only` all those of one."""
    accounts: Any = admin.site.get_model_admin(User)
    buyer = accounts.viewable_row(request, pk)
    context = accounts.page_context(request, buyer)
    pages = {label: page for label in LISTS if (page := admin_for(request, apps.get_model(label)))}
    if not buyer.is_buyer or (only and only not in pages):
        raise Http404

    tabs, tables = [], []
    for label, page in pages.items():
        # A subquery, since one incident can touch several things of theirs.
        theirs = page.model._base_manager.filter(**{LISTS[label]: pk}).values("pk")
        rows = page.get_queryset(request).filter(pk__in=theirs).order_by("-pk")
        url = reverse("buyer", args=[pk, label])
        latest = list(rows[: ROWS_SHOWN + 1])
        if latest:
            tabs.append((capfirst(page.opts.verbose_name_plural), url, label == only))
        if label == only:
            context["page"] = Paginator(rows, page.list_per_page).get_page(request.GET.get("page"))
            tables.append(page.table(request, list(context["page"]), without=LISTS[label]))
        elif latest and not only:
            tables.append(page.table(request, latest[:ROWS_SHOWN], without=LISTS[label]))
            tables[-1].more_url = url if len(latest) > ROWS_SHOWN else ""

    facts = ("username", "phone", "verified_phone", "email", "date_joined", "last_login", "is_active")
    context |= {
        "title": _("Customer service page"),
        "buttons": buttons.offered(accounts, request, buyer, come_back=True),
        "facts": [accounts.fact(request, buyer, name) for name in facts],
        "only": only,
        "tabs": tabs,
        "tables": tables,
        **_withheld(request.user, pages),
    }
    return TemplateResponse(request, "support/buyer.html", context)
