"""A merchant prices its own goods. A deep cut by platform staff needs a second person."""

from decimal import Decimal

from django.utils.translation import gettext_lazy as _

from apps.catalog.models import Sku
from apps.core.approvals.edits import watch
from apps.core.commands import Context
from apps.core.display import money
from apps.core.history.audit import earlier_values
from apps.core.scopes.domains import Domain

# Of the price that it is compared with.
LOWEST_SHARE = Decimal("0.5")


@watch(Sku)
def price_is_no_gift(ctx: Context, sku: Sku, stored: Sku | None) -> None:
    """Against its highest price ever, so that many small cuts count as one."""
    if not (stored and ctx.user.is_staff and sku.price < stored.price):
        return
    highest = max(stored.price, *map(Decimal, earlier_values(stored, "price")), sku.price)
    if sku.price < highest * LOWEST_SHARE:
        concern = _("%(sku)s would sell at %(price)s, under half of the %(highest)s that it has cost.")
        ctx.ask_second_person(Domain.SHOP, concern, sku=sku, price=money(sku.price), highest=money(highest))
