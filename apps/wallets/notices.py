from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.notifications.posting import Letter, Letters, notice
from apps.notifications.registry import Audience


@notice(
    "top_up.credited", Audience.BUYER, _("Top-up received"), _("Top-up {top_up_no} added ¥{amount} to your balance.")
)
def credited(ctx: Context, top_up: Any, payload: dict[str, Any]) -> Letters:
    """Manual and online top-ups alike."""
    yield Letter(top_up.user_id, top_up, {"top_up_no": top_up.top_up_no, "amount": top_up.amount})
