from django.db.models import Min
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.core.approvals.edits import watch
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, like
from apps.core.display import percent
from apps.core.scopes.domains import Domain
from apps.core.types import phone_numbers


class ContactForm(CommandForm):
    prefill = True

    contact_name = like(Merchant, "contact_name")
    contact_phone = like(Merchant, "contact_phone")
    address = like(Merchant, "address")


@command(
    "MERCHANT_EDIT_CONTACT",
    label=_("Edit contact details"),
    perm="accounts.manage_staff",
    form=ContactForm,
    hint=_("Buyers' returns are sent here unless you name another address. Only the platform can change the rest."),
)
def edit_contact(ctx: Context, merchant: Merchant, *, contact_name: str, contact_phone: str, address: str) -> None:
    merchant.contact_name, merchant.address = contact_name, address
    merchant.contact_phone = phone_numbers.plain(contact_phone)
    merchant.store(ctx)


class IntroductionForm(CommandForm):
    prefill = True

    introduction = like(Merchant, "introduction")


@command(
    "MERCHANT_EDIT_INTRODUCTION",
    label=_("Edit the introduction"),
    perm="accounts.manage_staff",
    form=IntroductionForm,
    hint=_("Buyers read it on your page in the shop, above your goods."),
)
def edit_introduction(ctx: Context, merchant: Merchant, *, introduction: str) -> None:
    merchant.introduction = introduction
    merchant.store(ctx)


@watch(Merchant)
def commission_is_agreed(ctx: Context, merchant: Merchant, stored: Merchant | None) -> None:
    """A new merchant needs nobody if it pays no less than one that is there."""
    if stored:
        doubtful = "commission_rate" in merchant.changes()
    else:
        lowest = Merchant.objects.filter(is_platform=None).aggregate(rate=Min("commission_rate"))["rate"]
        doubtful = merchant.commission_rate < (lowest or 0)
    if doubtful:
        concern = _("%(merchant)s would pay %(rate)s commission on its shop orders.")
        ctx.ask_second_person(Domain.SHOP, concern, merchant=merchant, rate=percent(merchant.commission_rate))
