"""Staff correct addresses all day. One that sends the goods to another place and another phone may be theft."""

from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.core.history.audit import earlier_values
from apps.core.scopes.models import Domain
from apps.orders.models import Address


def question_redirection(ctx: Context, row: Any, new: Address) -> None:
    """`row` has the new address, and is not yet stored. Earlier corrections count too, or two steps would do."""
    changed = row.changes()
    if not all(name in changed or any(earlier_values(row, name)) for name in ("receiver_phone", "receiver_address")):
        return
    saved = Address.objects.filter(
        user=row.user_id, phone=new.phone, district_code=new.district_code, detail=new.detail
    )
    if not saved.exists():
        concern = _("%(row)s would go to another place and another phone: %(name)s, %(phone)s, %(address)s.")
        ctx.ask_second_person(Domain.SHOP, concern, row=row, name=new.name, phone=new.phone, address=new)
