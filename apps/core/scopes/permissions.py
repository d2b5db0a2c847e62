"""What guardian's scope permissions mean: `scope_cloud` on a root says that `scoped(user, rows, "cloud")` shows it."""

from typing import Any

from django.contrib.contenttypes.models import ContentType

from apps.core.scopes.domains import Domain
from apps.core.scopes.duties import DUTIES, grant_name
from apps.core.scopes.filter import has_whole_domain, scoped
from apps.core.scopes.grants import SCOPE_ROOTS
from apps.core.scopes.models import PERMISSION_PREFIX


def _names(user: Any) -> list[str]:
    return [*Domain.values, *(map(grant_name, DUTIES) if user.is_service else ())]


def holds_everywhere(user: Any, codename: str) -> bool:
    """Only a platform-wide grant gives a scope permission globally. A role never does."""
    name = codename.removeprefix(PERMISSION_PREFIX)
    return user.is_active and not user.is_buyer and name in _names(user) and has_whole_domain(user, name)


class HeldOnRoots:
    """(Content type id, object id) -> codenames, as guardian's checker looks them up.

    Left to itself the checker finds only grants on the very object, and misses those on its farm or on the whole
    platform. Nothing is kept, so revoking acts at once.
    """

    def __init__(self, user: Any) -> None:
        self.user = user

    def __contains__(self, key: tuple[int, str]) -> bool:
        return True

    def __getitem__(self, key: tuple[int, str]) -> list[str]:
        content_type_id, pk = key
        model = ContentType.objects.get_for_id(content_type_id).model_class()
        if model is None or model not in SCOPE_ROOTS.values():
            return []
        root = model._default_manager.filter(pk=pk)
        return [PERMISSION_PREFIX + name for name in _names(self.user) if scoped(self.user, root, name).exists()]
