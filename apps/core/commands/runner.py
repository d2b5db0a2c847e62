"""A business action is written once, as a command. The admin, the API, jobs and the demo all call it."""

import inspect
from collections.abc import Callable, Collection
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property, reduce
from typing import Any, Concatenate, Generic, ParamSpec, TypedDict, TypeVar, Unpack

from django.db import models
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from apps.core import errors
from apps.core.approvals.filing import AwaitingApproval, file_request
from apps.core.commands.context import Context
from apps.core.commands.forms import CommandForm
from apps.core.commands.transactions import transact
from apps.core.history.audit import audited_values, write_audit
from apps.core.history.idempotency import AlreadyDoneError, Outcome, Request
from apps.core.registry import Registry
from apps.core.scopes.filter import owns, scoped
from apps.core.switches.models import Switch
from apps.core.switches.state import require_on

P = ParamSpec("P")
R = TypeVar("R")

# In place of a permission name. The system may run any command that does not ask for `ctx.user`.
BUYER = "buyer"
SIGNED_IN = "signed in"
SYSTEM = "system"

COMMANDS: Registry[str, "Command[..., Any]"] = Registry("Commands, by operation code")


@dataclass
class UnconfirmedError(Exception):
    """Rolls a command back, so that it can wait for a second person."""

    concerns: list[dict[str, Any]]


def _require_confirmed(ctx: Context) -> None:
    if ctx.approval is None:
        if ctx.concerns:
            raise UnconfirmedError(ctx.concerns)
    elif ctx.concerns and ctx.concerns != ctx.approval.concerns:
        message = _("The figures have changed since this was asked for. Reject it, so that it can be asked anew.")
        raise errors.BusinessError("APPROVAL_OUTDATED", message)


@dataclass(eq=False)
class Command(Generic[P, R]):
    function: Callable[Concatenate[Context, P], R]
    code: str
    label: StrOrPromise
    perm: str
    # The target's model, where one function serves several and so its annotation cannot say.
    target: type[models.Model] | None = None
    form: type[CommandForm] = CommandForm
    # A sentence for the dialog, on what will happen.
    hint: StrOrPromise = ""
    # Takes the target and what is typed so far, and gives the dialog's sentence on the amounts. See `figures.py`.
    figures: Callable[[Any, Any], str] | None = None
    # The target's statuses, and any further condition, under which it is offered and accepted.
    states: Collection[str] = ()
    when: Callable[[Any], bool] | None = None
    # Takes a person and the target. It only hides the button: the function says why it refuses them.
    hidden_from: Callable[[Any, Any], bool] | None = None
    # Foreign key paths from the target to rows that are locked with it, in lock order.
    parents: tuple[str, ...] = ()
    # Takes the context and the unlocked target, and locks what ranks before it but no foreign key path reaches.
    lock_first: Callable[[Context, Any], object] | None = None
    # Takes the same, and does long work before the target and its parents are locked. It is part of the transaction,
    # but the lock order starts afresh after it. Its result is `ctx.prepared`.
    prepare: Callable[[Context, Any], object] | None = None
    # Only scopes of this domain count.
    domain: str = ""
    # It starts new business in this line, so it is refused while the line is switched off.
    switch: Switch.Code | None = None
    # Takes the function's arguments and may refuse before any lock is taken. Its result is `ctx.prechecked`.
    precheck: Callable[..., object] | None = None
    # Its idempotency record is written once, with the reply. A repeat runs until it is refused or rolled back there.
    keyed_last: bool = False
    # A saga commits its own steps with `transact`; the runner checks only permission and scope.
    saga: bool = False
    danger: bool = False
    # The usual next step, whenever it is offered or in these states. A page highlights the first such button.
    usual: bool | Collection[str] = False
    # Its button is in the page's menu. So is that of a dangerous command, unless this is False.
    rare: bool | None = None
    # False for what only a device or a page of its own should offer.
    in_admin: bool = True
    # Its list offers it for many rows at once. Without a target, its form may ask only for a remark or a reason.
    in_bulk: bool = False
    # Builds the admin's success message from the request and the result.
    done: Callable[[Any, Any], str] | None = None

    do_not_call_in_templates = True

    @cached_property
    def target_model(self) -> Any:
        """`target`, or else the annotation of the second positional parameter, if there is one."""
        if self.target:
            return self.target
        parameters = inspect.signature(self.function).parameters.values()
        positional = [parameter for parameter in parameters if parameter.kind == parameter.POSITIONAL_OR_KEYWORD]
        return positional[1].annotation if len(positional) > 1 else None

    @cached_property
    def model(self) -> Any:
        """Whose admin shows the button: the target's, or that of what the command creates."""
        return self.target_model or inspect.signature(self.function).return_annotation

    def permits(self, actor: Any) -> bool:
        if actor is None:
            return True
        if not actor.is_active or self.perm == SYSTEM:
            return False
        if self.perm == BUYER:
            return bool(actor.is_buyer)
        return self.perm == SIGNED_IN or (not actor.is_buyer and actor.has_perm(self.perm))

    def applies_to(self, target: Any) -> bool:
        return (not self.states or target.status in self.states) and (self.when is None or self.when(target))

    def __call__(self, ctx: Context, /, *args: P.args, **inputs: P.kwargs) -> R:
        target: Any = args[0] if args else None
        return self.run(ctx, target, inputs).result

    def run(
        self,
        ctx: Context,
        target: models.Model | None,
        inputs: dict[str, Any],
        present: Callable[[Any], Any] | None = None,
        status: int = 200,
    ) -> Outcome:
        """`present` turns the result into the reply that a repeated request gets again."""
        if not self.permits(ctx.actor):
            raise errors.forbidden()
        ctx = replace(ctx, operation=self.code, reason=inputs.get("reason") or inputs.get("remark") or "")
        request = Request(ctx, self.code, target, inputs) if ctx.request_id and not self.saga else None
        row_ids = self._locate(ctx, target) if target else {}
        if row_ids is None:
            # The first sending of this very request may be what deleted the target.
            deleted = target and not self.target_model._default_manager.filter(pk=target.pk).exists()
            if deleted and request and (earlier := request.replay()):
                return earlier
            raise errors.not_found()
        function: Any = self.function
        arguments = [target] if target else []
        if self.saga:
            result = function(ctx, *arguments, **inputs)
            return Outcome(result, present and present(result))

        outermost = ctx.concerns is None

        def work(ctx: Context) -> Outcome:
            if outermost:
                ctx.concerns = []
            if request and not self.keyed_last:
                request.claim()
            if self.switch:
                require_on(self.switch)
            if self.lock_first:
                self.lock_first(ctx, target)
            if prepare := self.prepare:
                self._refuse_if_stale(ctx, row_ids["pk"])
                ctx.prepared = transact(ctx, lambda ctx: prepare(ctx, target))
            locked = self._lock(ctx, row_ids) if target else None
            before = audited_values(locked)
            result = function(ctx, *([locked] if locked else []), **inputs)
            if outermost:
                _require_confirmed(ctx)
            subject = locked or (result if isinstance(result, models.Model) else None)
            write_audit(ctx, subject, before, audited_values(subject))
            result = locked if result is None else result
            outcome = Outcome(result, present and present(result))
            if request:
                request.finish(outcome, status)
            return outcome

        try:
            if self.precheck:
                ctx.prechecked = self.precheck(ctx, *arguments, **inputs)
            return transact(ctx, work)
        except UnconfirmedError as asked:
            concerns = asked.concerns
            filed = transact(ctx, lambda ctx: file_request(ctx, self.code, target, inputs, concerns))
            raise AwaitingApproval(filed) from None
        except (AlreadyDoneError, errors.BusinessError):
            # A refusal may come before the key is claimed. The buyer of the last unit must get their order on a retry.
            if request and (earlier := request.replay()):
                return earlier
            raise

    def _locate(self, ctx: Context, target: models.Model) -> dict[str, int | None] | None:
        """The ids of the target and its parents, if it is within the actor's scope."""
        if ctx.actor and not self.parents and owns(ctx.actor, target):
            return {"pk": target.pk}
        rows = self.target_model._default_manager.filter(pk=target.pk)
        if ctx.actor:
            rows = scoped(ctx.actor, rows, self.domain, self.perm)
        return rows.values("pk", *self.parents).first()

    def _refuse_if_stale(self, ctx: Context, pk: int | None) -> None:
        """Before long work. The version is checked again under the lock."""
        rows = self.target_model._base_manager.filter(pk=pk)
        if ctx.expected_version is not None and rows.exclude(version=ctx.expected_version).exists():
            raise errors.version_conflict()

    def _lock(self, ctx: Context, row_ids: dict[str, int | None]) -> Any:
        def model_at(path: str) -> Any:
            steps = [] if path == "pk" else path.split("__")
            return reduce(lambda model, name: model._meta.get_field(name).related_model, steps, self.target_model)

        # Among equals, parents come first.
        paths = sorted((*self.parents, "pk"), key=lambda path: model_at(path).lock_rank)
        rows = {path: ctx.lock_row(model_at(path), row_ids[path]) for path in paths if row_ids[path]}
        target = rows.pop("pk")
        for path in sorted(rows):
            *steps, last = path.split("__")
            holder = reduce(getattr, steps, target)
            if getattr(holder, f"{last}_id") != rows[path].pk:
                raise errors.version_conflict()
            setattr(holder, last, rows[path])
        if ctx.expected_version not in (None, getattr(target, "version", ctx.expected_version)):
            raise errors.version_conflict()
        if not self.applies_to(target):
            raise errors.illegal_state(target)
        return target


class Options(TypedDict, total=False):
    """The optional fields of `Command`, which explains them."""

    target: type[models.Model]
    form: type[CommandForm]
    hint: StrOrPromise
    figures: Callable[[Any, Any], str]
    states: Collection[str]
    when: Callable[[Any], bool] | None
    hidden_from: Callable[[Any, Any], bool]
    parents: tuple[str, ...]
    lock_first: Callable[[Context, Any], object]
    prepare: Callable[[Context, Any], object]
    domain: str
    switch: Switch.Code
    precheck: Callable[..., object]
    keyed_last: bool
    saga: bool
    danger: bool
    usual: bool | Collection[str]
    rare: bool
    in_admin: bool
    in_bulk: bool
    done: Callable[[Any, Any], str]


def command(
    code: str, *, label: StrOrPromise, perm: str, **options: Unpack[Options]
) -> Callable[[Callable[Concatenate[Context, P], R]], Command[P, R]]:
    """Declare a command. One that returns nothing gives its target."""

    def register(function: Callable[Concatenate[Context, P], R]) -> Command[P, R]:
        declared = Command(function, code, label, perm, **options)
        COMMANDS.add(code, declared)
        return declared

    return register


def ask_beside(ctx: Context, asked: Command[..., Any], target: models.Model, **inputs: Any) -> None:
    """From inside a command: file a request of its own for `asked`, and go on."""
    with suppress(AwaitingApproval):
        asked.run(replace(ctx, request_id="", expected_version=None, concerns=None), target, inputs)
