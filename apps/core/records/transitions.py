from collections.abc import Callable, Iterable, Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, Self, overload

from django_fsm import TransitionNotAllowed, transition

from apps.core import errors
from apps.core.records.base import Versioned, store_all

if TYPE_CHECKING:
    from apps.core.commands.context import Context


class Sources(tuple[str, ...]):
    """The states that a transition starts from. A command that makes the transition takes its `states` from here."""

    def __or__(self, others: Iterable[str]) -> "Sources":
        """For a command that makes one of several transitions, or in some states none."""
        return Sources(dict.fromkeys([*self, *map(str, others)]))

    def only(self, *states: str) -> "Sources":
        """For a command that is one of several ways to make the transition."""
        if strangers := set(states) - set(self):
            raise ValueError(f"The transition does not start from {', '.join(sorted(strangers))}")
        return Sources(map(str, states))


class Transition:
    """A django-fsm transition that also stores the row and records the move.

    Declare `approve = Step([Status.PENDING], Status.APPROVED)` on the model. Then call `row.approve(ctx)`,
    or `Model.approve.take_all(ctx, rows)` for many locked rows.
    """

    def __init__(self, sources: Sequence[str], target: str, field: str = "status") -> None:
        self.sources = Sources(map(str, sources))
        self.target = str(target)
        self.field = field

    def contribute_to_class(self, model: type[Versioned], name: str) -> None:
        def change(row: Versioned) -> None: ...

        self.name = change.__name__ = name
        self._change = transition(self.field, source=list(self.sources), target=self.target)(change)
        setattr(model, f"_{name}_transition", self._change)
        setattr(model, name, self)

    @overload
    def __get__(self, row: None, model: Any) -> Self: ...
    @overload
    def __get__(self, row: Versioned, model: Any) -> Callable[["Context"], None]: ...
    def __get__(self, row: Versioned | None, model: Any) -> Any:
        return self if row is None else partial(self.take, row)

    def take(self, row: Versioned, ctx: "Context") -> None:
        source = self._move(row)
        row.store(ctx)
        ctx.record_transition(row, self.name, source, self.target)

    def take_all(self, ctx: "Context", rows: Sequence[Versioned]) -> None:
        sources = [self._move(row) for row in rows]
        for row in rows:
            row.version += 1  # Also when a transition leads back to the same status.
        store_all(ctx, rows)
        for row, source in zip(rows, sources, strict=True):
            ctx.record_transition(row, self.name, source, self.target)

    def _move(self, row: Versioned) -> str:
        source = str(getattr(row, self.field))
        try:
            self._change(row)
        except TransitionNotAllowed:
            raise errors.illegal_state(row, self.field) from None
        return source
