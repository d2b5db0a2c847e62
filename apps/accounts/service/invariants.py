from apps.accounts.models import ServiceScope
from apps.core.invariants import Problems, invariant
from apps.core.scopes.duties import grant_name
from apps.core.scopes.grants import PERMISSION_PREFIX, ROOTS
from apps.core.scopes.models import Grant


@invariant
def grants_mirror_duties() -> Problems:
    grants = Grant.objects.filter(permission__codename__startswith=PERMISSION_PREFIX + grant_name(""))
    held = {
        (grant.user_id, grant.permission.codename, grant.content_type.model_class(), int(grant.object_pk)): grant
        for grant in grants.select_related("permission", "content_type")
    }
    for scope in ServiceScope.objects.filter(status=ServiceScope.Status.ENABLED):
        codename = PERMISSION_PREFIX + grant_name(scope.duty_code)
        grant = held.pop((scope.service_id, codename, ROOTS[scope.scope_type], scope.scope_object_id or 1), None)
        if grant is None or (grant.valid_from, grant.valid_to) != (scope.valid_from, scope.valid_to):
            yield scope, "has no grant with the same validity"
    for grant in held.values():
        yield grant, "no enabled duty accounts for this grant"
