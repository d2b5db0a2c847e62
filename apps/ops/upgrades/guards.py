"""What nobody may do around an upgrade."""

from typing import Any

from django.core.management.base import CommandError
from django.db import connection
from django.utils.translation import gettext as _

from apps.accounts.models import User
from apps.core.errors import BusinessError
from apps.core.models import Switch
from apps.core.switches.state import SwitchGuard
from apps.ops.models import Upgrade
from apps.ops.upgrades import scripts

# Closed from the start of an upgrade until it is verified. The shop goes on.
LINES_CLOSED = [Switch.Code.CLOUD.value, Switch.Code.FARM.value, Switch.Code.OVERSEAS.value]


def has_table(model: Any) -> bool:
    return model._meta.db_table in connection.introspection.table_names()


def in_use() -> bool:
    """There is no business without an account."""
    return has_table(User) and User.objects.exists()


class UnverifiedUpgrade(SwitchGuard):
    def before_switching_on(self, switch: Switch) -> None:
        if switch.code in LINES_CLOSED and Upgrade.unverified():
            message = _("The last upgrade has not passed its verification, so this stays off. See the upgrade records.")
            raise BusinessError("UPGRADE_UNVERIFIED", message)


def keep_the_facts(plan: Any = None, **signal: Any) -> None:
    losing = [str(script) for script, backwards in plan or () if backwards and not scripts.holds_no_data(script)]
    if losing and in_use():
        raise CommandError(
            f"Undoing {losing[0]} could delete business records. To go back, install the earlier release and run"
            " `fengcang upgrade --rollback`, which keeps every table."
        )
