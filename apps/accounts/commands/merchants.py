from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, like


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
    merchant.contact_name, merchant.contact_phone, merchant.address = contact_name, contact_phone, address
    merchant.store(ctx)
