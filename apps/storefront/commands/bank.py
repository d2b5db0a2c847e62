from django.utils.translation import gettext_lazy as _

from apps.core.approvals.edits import watch
from apps.core.commands import Context
from apps.core.history.audit import earlier_values
from apps.core.scopes.domains import Domain
from apps.storefront.models import ShopSettings


@watch(ShopSettings)
def buyers_pay_the_right_account(ctx: Context, shop: ShopSettings, stored: ShopSettings | None) -> None:
    """The owner enters the first account alone, since they may have no colleague yet."""
    if not (shop.bank_account_no and shop.changes().keys() & {*shop.BANK}):
        return
    had_one = stored and (stored.bank_account_no or any(earlier_values(stored, "bank_account_no")))
    if had_one or not (ctx.actor and ctx.actor.is_superuser):
        concern = _("Buyers would be told to pay into %(number)s, of %(name)s. Make sure that it is the company's.")
        ctx.ask_second_person(Domain.FINANCE, concern, number=shop.bank_account_no, name=shop.bank_account_name)
