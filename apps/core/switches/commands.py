from django.db import transaction
from django.utils.translation import gettext_lazy as _

from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm, like
from apps.core.switches.deadlines import postpone
from apps.core.switches.models import Switch
from apps.core.switches.state import SWITCH_GUARDS, forget_switches

FLIP = "core.flip_switch"


class SwitchOffForm(ReasonForm):
    notice = like(Switch, "notice")


@command(
    "SYS_SWITCH_OFF",
    label=_("Switch off"),
    perm=FLIP,
    form=SwitchOffForm,
    hint=_(
        "A business line takes no new orders, and finishes those that it has. In maintenance nobody can change"
        " anything and the clock's jobs wait. Buyers' deadlines then move by its length."
    ),
    states=Switch.turn_off.sources,
    danger=True,
    rare=False,
)
def switch_off(ctx: Context, switch: Switch, *, reason: str, notice: str = "") -> None:
    switch.notice = notice
    switch.turn_off(ctx)
    transaction.on_commit(forget_switches)


@command("SYS_SWITCH_ON", label=_("Switch on"), perm=FLIP, states=Switch.turn_on.sources, usual=True)
def switch_on(ctx: Context, switch: Switch) -> None:
    for guard in SWITCH_GUARDS.values():
        guard.before_switching_on(switch)
    if switch.code == Switch.Code.WRITING:
        postpone(switch.updated_at, ctx.now)
    switch.notice = ""
    switch.turn_on(ctx)
    transaction.on_commit(forget_switches)
