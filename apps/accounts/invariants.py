from collections.abc import Iterable

from django.db.models import QuerySet

from apps.accounts.joining import has_dealings
from apps.accounts.models import AdminScope, ServiceScope, User
from apps.accounts.models.scopes import Granted
from apps.core.invariants import Problems, invariant, walk
from apps.core.scopes.domains import Domain
from apps.core.scopes.duties import grant_name
from apps.core.scopes.grants import SCOPE_ROOTS
from apps.core.scopes.models import PERMISSION_PREFIX, Grant


@invariant
def grants_mirror_scopes() -> Problems:
    codenames = [PERMISSION_PREFIX + domain for domain in Domain.values]
    grants = Grant.stored.filter(permission__codename__in=codenames, user__is_staff=True)
    scopes = AdminScope.objects.filter(status=Granted.Status.ENABLED)
    yield from _unmirrored(grants, ((row, row.admin_id, row.domain_code) for row in scopes), "scope")


@invariant
def grants_mirror_duties() -> Problems:
    grants = Grant.stored.filter(permission__codename__startswith=PERMISSION_PREFIX + grant_name(""))
    duties = ServiceScope.objects.filter(status=Granted.Status.ENABLED)
    yield from _unmirrored(grants, ((row, row.service_id, grant_name(row.duty_code)) for row in duties), "duty")


def _unmirrored(grants: QuerySet[Grant], rows: Iterable[tuple[Granted, int, str]], kind: str) -> Problems:
    """Each row comes with its holder's id and the name of its grant."""
    held = {
        (grant.user_id, grant.permission.codename, grant.content_type.model_class(), int(grant.object_pk)): grant
        for grant in grants.select_related("permission", "content_type")
    }
    for row, user_id, name in rows:
        grant = held.pop(
            (user_id, PERMISSION_PREFIX + name, SCOPE_ROOTS[row.scope_type], row.scope_object_id or 1), None
        )
        if grant is None or (grant.valid_from, grant.valid_to) != (row.valid_from, row.valid_to):
            yield row, "has no grant with the same validity"
    for grant in held.values():
        yield grant, f"no enabled {kind} accounts for this grant"


@invariant
def joined_accounts_keep_nothing() -> Problems:
    for user in walk(User.objects.exclude(joined_into=None)):
        if user.is_active or user.verified_phone or user.has_usable_password() or user.wechat_identities.exists():
            yield user, "was joined into another account, but can still be signed in to"
        if has_dealings(user):
            yield user, "was joined into another account, but has orders or money"
