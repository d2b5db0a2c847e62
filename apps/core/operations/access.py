"""A result shows what its requester could see when it was made, so it is theirs only while they keep that access."""

from typing import Any

from django.apps import apps
from django.utils.translation import gettext_lazy as _

from apps.core.operations.models import Operation
from apps.core.scopes.domains import Domain
from apps.core.scopes.grants import ALL, granted_roots

ACCESS_LOST = _("Your access has changed since this result was made. Ask for it again.")


def access_of(user: Any, operation: Operation) -> dict[str, Any]:
    model: Any = operation.target_type and apps.get_model(operation.target_type)
    domains = model.scope.domains if model else [Domain.SYSTEM]
    return {
        "permissions": sorted(user.get_all_permissions()),
        "merchant": user.merchant_id,
        "roots": {ALL: [0]} if user.is_superuser else dict(granted_roots(user, domains)),
    }


def has_lost_access(user: Any, operation: Operation) -> bool:
    then = operation.arguments.get("access")
    if not then or user.is_superuser:
        return False
    now = access_of(user, operation)
    roots = now["roots"]
    in_scope = ALL in roots or all(set(ids) <= set(roots.get(kind, ())) for kind, ids in then["roots"].items())
    return not (
        in_scope and now["merchant"] == then["merchant"] and set(then["permissions"]) <= set(now["permissions"])
    )


def may_download(user: Any, operation: Operation) -> bool:
    """What the system asked for is for all who may see it. A file from version 0.1 says nothing of its access."""
    if operation.requested_by_id is None:
        return user.has_perm("core.view_operation", operation)
    known = "access" in operation.arguments or user.is_superuser
    return operation.requested_by_id == user.pk and known and not has_lost_access(user, operation)
