"""Which kinds of object a domain or a duty can be granted on. It all follows from the models' `scope`."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from django.apps import apps
from django.contrib.auth import get_permission_codename
from django.db import models
from django.utils.translation import gettext as _
from django_stubs_ext import StrOrPromise

from apps.accounts.models.scopes import Granted, scope_types
from apps.core import errors
from apps.core.scopes.duties import DUTIES, REPORT_INCIDENT
from apps.core.scopes.grants import ALL, SCOPE_ROOTS


def _scoped_models() -> list[Any]:
    return [model for model in apps.get_models() if hasattr(model, "scope")]


def _reached_from(found: Iterable[Any]) -> set[str]:
    return {ALL, *(kind for model in found for kind in model.scope.roots)}


def _in_order(kinds: set[str]) -> tuple[str, ...]:
    return tuple(kind for kind in SCOPE_ROOTS if kind in kinds)


@cache
def domain_kinds(domain: str) -> tuple[str, ...]:
    """The objects that are in the domain themselves, and those that its own records hang under.

    A record is its first domain's own. The others only look in on it, as the shop does on a farm's land orders.
    """
    members = [model for model in _scoped_models() if domain in model.scope.domains]
    objects = {kind for kind, model in SCOPE_ROOTS.items() if model in members}
    return _in_order(objects | _reached_from(model for model in members if model.scope.domains[0] == domain))


def _permissions(model: Any) -> set[str]:
    opts = model._meta
    usual = [get_permission_codename(action, opts) for action in opts.default_permissions if action != "view"]
    return {f"{opts.app_label}.{name}" for name in (*usual, *dict(opts.permissions))}


@cache
def duty_kinds(duty_code: str) -> tuple[str, ...]:
    """The objects that the records which it works on hang under. Looking and reporting trouble are not its work."""
    duty = DUTIES[duty_code]
    work = set(duty.permissions) - {REPORT_INCIDENT}
    members = [model for model in _scoped_models() if set(duty.domains) & set(model.scope.domains)]
    return _in_order(_reached_from(model for model in members if work & _permissions(model)))


def require_working(what: StrOrPromise, kinds: tuple[str, ...], root: models.Model | None) -> None:
    if Granted.columns_for(root)["scope_type"] not in kinds:
        working = " / ".join(str(label) for kind, label in scope_types() if kind in kinds)
        message = _("“%(what)s” cannot be granted on %(place)s. Choose one of these: %(kinds)s.")
        raise errors.invalid(message % {"what": what, "place": root, "kinds": working})
