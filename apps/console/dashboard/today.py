"""The figures that open the home page."""

from typing import Any, NamedTuple

from django.contrib import admin
from django.utils.http import urlencode
from django.utils.translation import gettext as _

from apps.core.display import admin_url, money
from apps.core.large_tables import shown_count
from apps.orders.models import Order


class Tile(NamedTuple):
    label: Any
    figure: str
    note: str
    url: str
    is_bad: bool = False


def tiles(sales: dict[str, Any] | None, queues: list[dict[str, Any]]) -> list[Tile]:
    shown = []
    if sales:
        note = _("Orders: %(count)s · yesterday ¥%(amount)s") % {
            "count": sales["orders_today"],
            "amount": money(sales["yesterday"]),
        }
        orders = admin_url(admin.site.get_model_admin(Order), "changelist")
        url = f"{orders}?{urlencode({'paid_at__gte': sales['since']})}"
        shown.append(Tile(_("Sales today"), f"¥{money(sales['today'])}", note, url))
    shown += [Tile(each["label"], each["shown"], "", each["url"]) for each in queues if each["queue"].leads_home]
    if queues:
        late = sum(each["count"] for each in queues if each["queue"].overdue)
        shown.append(Tile(_("Overdue work"), shown_count(late), "", "#overdue" if late else "", is_bad=bool(late)))
    return shown
