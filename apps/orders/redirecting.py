"""Staff correct addresses all day. One that sends the goods to another place and another phone may be theft."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.core.history.audit import earlier_values
from apps.core.scopes.domains import Domain
from apps.orders.models import Address

RECEIVER = ("receiver_name", "receiver_phone", "receiver_address")
# By whether this correction changes the phone, and the address.
CONCERNS = {
    (True, True): _("%(row)s would go to another place and another phone. Now: %(old)s. Afterwards: %(new)s."),
    (True, False): _(
        "%(row)s would get another phone, after an earlier change of address. Now: %(old)s. Afterwards: %(new)s."
    ),
    (False, True): _(
        "%(row)s would go to another place, after an earlier change of phone. Now: %(old)s. Afterwards: %(new)s."
    ),
    (False, False): _(
        "%(row)s would be corrected again, after earlier changes of address and phone."
        " Now: %(old)s. Afterwards: %(new)s."
    ),
}


def question_redirection(ctx: Context, row: Any, new: Address) -> None:
    """`row` has the new address, and is not yet stored. Earlier corrections count too, or two steps would do."""
    changed = row.changes()
    if not all(name in changed or any(earlier_values(row, name)) for name in ("receiver_phone", "receiver_address")):
        return
    saved = Address.objects.filter(
        user=row.user_id, phone=new.phone, district_code=new.district_code, detail=new.detail
    )
    if not saved.exists():
        old = type(row).objects.values_list(*RECEIVER).get(pk=row.pk)
        concern = CONCERNS["receiver_phone" in changed, "receiver_address" in changed]
        ctx.ask_second_person(Domain.SHOP, concern, row=row, old=", ".join(old), new=f"{new.name}, {new.phone}, {new}")
