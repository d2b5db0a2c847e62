from typing import Any

from django.contrib.auth.backends import ModelBackend
from django.core.exceptions import PermissionDenied

from apps.core.scopes.duties import DUTIES, grant_name
from apps.core.scopes.filter import scoped
from apps.core.scopes.grants import current_grants
from apps.core.scopes.models import PERMISSION_PREFIX
from apps.core.scopes.permissions import holds_everywhere


class ScopedBackend(ModelBackend):
    """Roles, or the duties of service staff, say what a person may do; an object must also lie within their scope."""

    def get_all_permissions(self, user_obj: Any, obj: Any = None) -> set[str]:
        if not (user_obj.is_active and user_obj.is_service):
            return super().get_all_permissions(user_obj, obj)
        held = set(current_grants(user_obj).values_list("permission__codename", flat=True))
        duties = [duty for code, duty in DUTIES.items() if PERMISSION_PREFIX + grant_name(code) in held]
        return {perm for duty in duties for perm in duty.permissions}

    def has_perm(self, user_obj: Any, perm: str, obj: Any = None) -> bool:
        codename = perm.rpartition(".")[2]
        if codename.startswith(PERMISSION_PREFIX):
            # On an object, guardian's backend answers.
            return obj is None and holds_everywhere(user_obj, codename)
        if obj is None:
            return super().has_perm(user_obj, perm)
        # For service staff the scope answers both questions.
        may = user_obj.is_active and (user_obj.is_service or super().has_perm(user_obj, perm))
        if may and scoped(user_obj, type(obj)._default_manager.filter(pk=obj.pk), perm=perm).exists():
            return True
        # A final no. guardian's backend would raise an error for a permission of another app than the object's.
        raise PermissionDenied
