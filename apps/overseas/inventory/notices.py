from typing import Any

from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context
from apps.notifications.letters import Letter, Letters, notice
from apps.notifications.receivers import platform_staff
from apps.notifications.registry import Audience
from apps.overseas.inventory.models import RepairCase


@notice(
    "overseas.repair_needed",
    Audience.STAFF,
    _("A pallet needs repair"),
    _("Reconciliation opened case {case_no} for pallet {pallet}."),
)
def repair_needed(ctx: Context, case: RepairCase, payload: dict[str, Any]) -> Letters:
    for user_id in platform_staff("inventory.repair_pallet", case):
        yield Letter(user_id, case, {"case_no": case.case_no, "pallet": case.pallet})
