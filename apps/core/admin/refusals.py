"""What a dialog says when its page had grown old: the record has changed, or the form was sent before."""

from enum import Enum, auto
from typing import Any, NamedTuple

from django.http import HttpRequest
from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.commands import Command
from apps.core.commands.forms import CommandForm
from apps.core.display import moment


class WayOn(Enum):
    CONFIRM_AGAIN = auto()
    OPEN_AGAIN = auto()


class Refusal(NamedTuple):
    message: str
    way_on: WayOn | None = None


def explained(
    error: errors.BusinessError, page: Any, request: HttpRequest, command: Command[..., Any], form: CommandForm
) -> Refusal:
    row, conflict = form.target, errors.version_conflict()
    if error.code == "IDEMPOTENCY_CONFLICT" and not command.saga:
        sent = _("This form was already sent with other values, and that was carried out. This time nothing was done.")
        again = _("To do it a second time, with these values, confirm it once more.")
        return Refusal(f"{sent}\n{again}", WayOn.CONFIRM_AGAIN)
    if not (row and error.message == conflict.message):
        return Refusal(error.message, WayOn.OPEN_AGAIN if error.code == conflict.code else None)

    lines = [_("Nothing was done, because this record changed after you opened it.")]
    for entry in page.history(request, row)[:1]:
        last = {"action": entry.action, "person": entry.operator, "time": moment(entry.at)}
        lines.append(_("Last change: %(action)s, by %(person)s, at %(time)s.") % last)
    if not command.applies_to(row):
        advice, way_on = errors.illegal_state(row).message, None
    elif form.prefill:  # It started from the old values, and would put them back.
        advice, way_on = _("Open the form again to start from the new values."), WayOn.OPEN_AGAIN
    else:
        advice, way_on = _("If you still mean to do this, confirm it once more."), WayOn.CONFIRM_AGAIN
    return Refusal("\n".join([*lines, advice]), way_on)
