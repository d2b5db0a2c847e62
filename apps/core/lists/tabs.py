"""The tabs above a list: its statuses and its queues."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q


@dataclass
class Tab:
    label: Any
    # Those that open it. The tab that has none is where the list starts.
    parameters: dict[str, str]
    condition: Q
    # False for a queue that is much the same as one status. It shows only to someone who came by its link.
    is_offered: bool = True


def open_tab(tabs: Sequence[Tab], given: Mapping[str, list[str]]) -> Tab:
    """The one that accounts for most of the given parameters."""
    fitting = [tab for tab in tabs if all(given.get(name, [""]) == [value] for name, value in tab.parameters.items())]
    return max(fitting, key=lambda tab: len(tab.parameters))
