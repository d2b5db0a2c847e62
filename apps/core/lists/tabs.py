"""The tabs above a list: its statuses and its queues."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from django.db.models import Q


@dataclass
class Tab:
    label: Any
    # The parameters that open it. The tab that has none is where the list starts.
    query: dict[str, str]
    condition: Q
    # False for a queue that is much the same as one status. It shows only to someone who came by its link.
    is_offered: bool = True


def open_tab(tabs: Sequence[Tab], parameters: Mapping[str, list[str]]) -> Tab:
    """The one that accounts for most of them."""
    fitting = [tab for tab in tabs if all(parameters.get(name) == [value] for name, value in tab.query.items())]
    return max(fitting, key=lambda tab: len(tab.query))
