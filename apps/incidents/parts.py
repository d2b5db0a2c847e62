"""What plans and recalls add to an incident: conditions for closing it, and panels on its page."""

from collections.abc import Callable, Iterable
from typing import Any

from django.http import HttpRequest

from apps.incidents.models import Incident

Check = Callable[[Incident], Iterable[str]]
Panel = Callable[[HttpRequest, Incident], dict[str, Any] | None]

CHECKS: list[Check] = []
PANELS: dict[str, Panel] = {}


def blocks_closing(check: Check) -> Check:
    """`check` gives a sentence for each thing that must happen before the incident may end."""
    CHECKS.append(check)
    return check


def blockers(incident: Incident) -> list[str]:
    return [str(sentence) for check in CHECKS for sentence in check(incident)]


def panel(template: str) -> Callable[[Panel], Panel]:
    """The function gives the template's context, or None to leave the panel out."""
    return lambda function: PANELS.setdefault(template, function)
