"""A whole flash sale in one step: the draft, its offers and, if asked, its publishing."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import Upload
from apps.cloud.activities.commands.drafting import new_activity
from apps.cloud.activities.commands.offers import EDIT, MAX_SKUS, keep_cover, new_offer, require_available
from apps.cloud.activities.commands.publishing import publish_activity
from apps.cloud.activities.models import Activity
from apps.cloud.activities.sale_form import SaleForm
from apps.cloud.supply.models import Supply
from apps.core import errors
from apps.core.approvals.models import Approval
from apps.core.commands import Context, command
from apps.core.commands.runner import ask_beside
from apps.core.display import money


def _outcome(request: HttpRequest, activity: Activity) -> str:
    offers = list(activity.skus.all())
    figures = {
        "skus": len(offers),
        "sales": money(sum(offer.activity_qty * offer.activity_unit_price for offer in offers)),
        "cash": money(sum(offer.worst_case_cash for offer in offers)),
    }
    if activity.publish_at:
        return _("Published. SKUs: %(skus)s. Sold out, it takes ¥%(sales)s. Buybacks cost at most ¥%(cash)s.") % figures
    if Approval.waiting_on(activity).exists():
        return str(_("Saved as a draft. It is published once a second person has confirmed it."))
    return str(_("Saved as a draft. Buyers do not see it, and it holds no goods until it is published."))


@command("CW_ACTIVITY_COMPOSE", label=_("New flash sale"), perm=EDIT, domain="cloud", form=SaleForm, done=_outcome)
def compose_sale(
    ctx: Context,
    *,
    offers: Sequence[Mapping[str, Any]],
    terms: Mapping[str, Any],
    supports_shipping: bool = True,
    cover: Upload | None = None,
    publish: bool = False,
    **schedule: Any,
) -> Activity:
    """Each offer has `supply`, `activity_unit_price`, `activity_qty` and `per_user_limit`. All share the `terms`.

    If publishing is refused, nothing is saved. If it needs a second person, the draft stays and waits for them.
    """
    if not 0 < len(offers) <= MAX_SKUS:
        raise errors.invalid(_("Fill in from 1 to %(limit)s rows.") % {"limit": MAX_SKUS})
    activity = new_activity(ctx, schedule)
    # Before the offers that point to them are inserted: publishing goes on to update them.
    supplies = {row.pk: row for row in ctx.lock(Supply.objects.filter(pk__in=[each["supply"].pk for each in offers]))}
    require_available(*((offer["supply"], offer["activity_qty"]) for offer in offers))
    for offer in offers:
        rules = {**terms, **offer}
        new_offer(ctx, activity, supplies[rules.pop("supply").pk], rules)
    activity.products.update(supports_shipping=supports_shipping)
    if publish:
        ask_beside(ctx, publish_activity, activity)
    if cover:
        activity.products.update(cover_image=keep_cover(ctx, cover))
    return Activity.objects.get(pk=activity.pk)
