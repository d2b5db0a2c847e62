"""The two kinds of right, for code that serves both."""

import inspect
from collections.abc import Callable
from functools import partial, update_wrapper
from typing import Any

from django.apps import apps

from apps.core.commands import Command, Context, command
from apps.farm.rights.models import Allocation, Right


def right_models() -> dict[str, type[Right]]:
    """By business type, land first."""
    return {model.business_type: model for model in apps.get_models() if issubclass(model, Right)}


def plan_model(right: type[Right]) -> Any:
    return right.plan.field.related_model


class ForBothKinds:
    """One function, declared as a command of each kind. A call runs the one that suits its target."""

    def __init__(self, function: Callable[..., Any], code: str, perm: str, options: dict[str, Any]) -> None:
        abstract = list(inspect.signature(function).parameters.values())[1].annotation
        self.of: dict[type, Command[..., Any]] = {}
        for kind, right in right_models().items():
            plan = plan_model(right)
            model: Any = next(model for model in (plan, right, right.allocation_model()) if issubclass(model, abstract))
            own: Any = update_wrapper(partial(function), function)
            own.__name__ = f"{kind}_{function.__name__}"
            names = {"app": right._meta.app_label, "right": right._meta.model_name, "plan": plan._meta.model_name}
            guards: dict[str, Any] = {"parents": ("right", *model.ASSETS)} if abstract is Allocation else {}
            self.of[model] = command(f"{kind.upper()}_{code}", perm=perm.format(**names), **guards, **options)(own)
            self.of[model].target_model = model

    def __call__(self, ctx: Context, target: Any, **inputs: Any) -> Any:
        return self.of[type(target)](ctx, target, **inputs)


def for_both_kinds(code: str, *, perm: str, **options: Any) -> Callable[[Callable[..., Any]], ForBothKinds]:
    """Like `command`, for a target that is a `Plan`, `Right` or `Allocation`.

    The code gets the prefix LAND_ or ADOPTION_. In `perm`, {app}, {plan} and {right} stand for the kind's names.
    """
    return lambda function: ForBothKinds(function, code, perm, options)
