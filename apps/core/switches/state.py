"""What is switched off. Each process asks the database at most once a second."""

import time
from abc import ABC, abstractmethod
from functools import lru_cache
from typing import Any

from django.utils.translation import gettext as _

from apps.core.errors import BusinessError
from apps.core.records import direct
from apps.core.registry import Registry
from apps.core.switches.models import Switch


class SwitchGuard(ABC):
    """A later app's reason for keeping a switch off."""

    @abstractmethod
    def before_switching_on(self, switch: Switch) -> None:
        """Raise a `BusinessError` to refuse."""


SWITCH_GUARDS: Registry[str, SwitchGuard] = Registry("Reasons for keeping a switch off")


@lru_cache(maxsize=1)
def _switched_off(second: int) -> dict[str, str]:
    off = direct.select(Switch, only=("code", "notice"), status=Switch.Status.OFF.value)
    return {switch.code: switch.notice for switch in off}


forget_switches = _switched_off.cache_clear


def switched_off() -> dict[str, str]:
    """Code -> the notice for users."""
    return _switched_off(int(time.monotonic()))


def require_on(code: str) -> None:
    if (notice := switched_off().get(code)) is None:
        return
    if code == Switch.Code.WRITING:
        message = _("The site is under maintenance, so nothing can be changed now.")
        raise BusinessError("MAINTENANCE", f"{message} {notice}".strip(), status=503)
    message = _("“%(line)s” takes no new business now.") % {"line": Switch.Code(code).label}
    raise BusinessError("SWITCHED_OFF", f"{message} {notice}".strip())


def install_switches(**signal: Any) -> None:
    Switch.objects.bulk_create([Switch(code=code) for code in Switch.Code.values], ignore_conflicts=True)
