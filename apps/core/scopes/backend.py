from typing import Any

from django.contrib.auth.backends import ModelBackend

from apps.core.scopes.filter import scoped


class ScopedBackend(ModelBackend):
    """Roles say what a person may do; an object must also lie within their scope."""

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        if not super().has_perm(user_obj, perm):
            return False
        return obj is None or scoped(user_obj, type(obj)._default_manager.filter(pk=obj.pk)).exists()
