from apps.accounts.models import AdminScope
from apps.accounts.service import invariants as service_invariants  # noqa: F401 (registers its checks)
from apps.core.invariants import Problems, invariant
from apps.core.scopes.grants import PERMISSION_PREFIX, ROOTS
from apps.core.scopes.models import Domain, Grant


@invariant
def grants_mirror_scopes() -> Problems:
    grants = Grant.objects.filter(permission__codename__in=[PERMISSION_PREFIX + domain for domain in Domain.values])
    held = {
        (grant.user_id, grant.permission.codename, grant.content_type.model_class(), int(grant.object_pk)): grant
        for grant in grants.filter(user__is_staff=True).select_related("permission", "content_type")
    }
    for scope in AdminScope.objects.filter(status=AdminScope.Status.ENABLED):
        key = (
            scope.admin_id,
            PERMISSION_PREFIX + scope.domain_code,
            ROOTS[scope.scope_type],
            scope.scope_object_id or 1,
        )
        grant = held.pop(key, None)
        if grant is None or (grant.valid_from, grant.valid_to) != (scope.valid_from, scope.valid_to):
            yield scope, "has no grant with the same validity"
    for grant in held.values():
        yield grant, "no enabled scope accounts for this grant"
