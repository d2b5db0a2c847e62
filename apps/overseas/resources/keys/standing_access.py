from apps.accounts.models import User
from apps.accounts.standing_access import StandingAccess
from apps.core.commands import Context
from apps.overseas.resources.models import ApiKey


class MakersKeys(StandingAccess):
    def end(self, ctx: Context, user: User) -> None:
        for key in ctx.lock(ApiKey.objects.filter(created_by=user, status=ApiKey.Status.ENABLED)):
            key.revoke(ctx)
