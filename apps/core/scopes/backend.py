from typing import Any

from django.contrib.auth.backends import ModelBackend

from apps.core.scopes.duties import DUTIES, grant_name
from apps.core.scopes.filter import scoped
from apps.core.scopes.grants import PERMISSION_PREFIX, current_grants


class ScopedBackend(ModelBackend):
    """Roles, or the duties of service staff, say what a person may do; an object must also lie within their scope."""

    def get_all_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        if not (user_obj.is_active and user_obj.is_service):
            return super().get_all_permissions(user_obj, obj)
        held = set(current_grants(user_obj).values_list("permission__codename", flat=True))
        duties = [duty for code, duty in DUTIES.items() if PERMISSION_PREFIX + grant_name(code) in held]
        return {perm for duty in duties for perm in duty.permissions}

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        if obj is None:
            return super().has_perm(user_obj, perm)
        # For service staff the scope answers both questions.
        if not (user_obj.is_active and (user_obj.is_service or super().has_perm(user_obj, perm))):
            return False
        return scoped(user_obj, type(obj)._default_manager.filter(pk=obj.pk), perm=perm).exists()
