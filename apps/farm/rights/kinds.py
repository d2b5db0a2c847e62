"""The two kinds of right, for code that serves both."""

from typing import Any

from django.apps import apps

from apps.farm.rights.models import Right


def right_models() -> dict[str, type[Right]]:
    """By business type, land first."""
    return {model.business_type: model for model in apps.get_models() if issubclass(model, Right)}


def plan_model(right: type[Right]) -> Any:
    return right.plan.field.related_model
