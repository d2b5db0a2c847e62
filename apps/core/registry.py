"""The one way in which an earlier app learns of what later apps add to it."""

from collections.abc import Hashable, Iterator, Mapping
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured

K = TypeVar("K", bound=Hashable)
V = TypeVar("V")


class Registry(Mapping[K, V]):
    """Filled once, at start-up: by a decorator such as `@job`, or by a line in an app's `wiring.py`."""

    def __init__(self, holds: str) -> None:
        """`holds` says in a few words what the entries are, for errors and the reference."""
        self.holds = holds
        self.entries: dict[K, V] = {}

    def add(self, key: K, value: V) -> V:
        if key in self.entries:
            raise ImproperlyConfigured(f"{self.holds}: {key!r} is registered twice")
        self.entries[key] = value
        return value

    def __getitem__(self, key: K) -> V:
        return self.entries[key]

    def __iter__(self) -> Iterator[K]:
        return iter(self.entries)

    def __len__(self) -> int:
        return len(self.entries)
