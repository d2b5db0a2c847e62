"""What a line of a buyer's wallet is about. The wallet itself knows only a number."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import NamedTuple

from apps.core.registry import Registry


class Subject(NamedTuple):
    goods: str
    order_ids: list[int]
    order_nos: list[str]
    # Where it is more exact than the bill's type.
    kind: str = ""


class BillSubjects(ABC):
    @abstractmethod
    def find(self, user_id: int, numbers: Collection[str]) -> Iterable[tuple[str, Subject]]:
        """For those of the numbers that are of this buyer's records in this app, in a fixed number of queries."""


BILL_SUBJECTS: Registry[str, BillSubjects] = Registry("What the numbers on a buyer's bills stand for")


def subjects_of(user_id: int, numbers: Collection[str]) -> dict[str, Subject]:
    return {number: subject for kind in BILL_SUBJECTS.values() for number, subject in kind.find(user_id, numbers)}
