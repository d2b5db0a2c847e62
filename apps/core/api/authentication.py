from typing import Any

from django.contrib.auth import get_user_model
from django.db import connection
from django.utils import timezone
from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from knox.auth import TokenAuthentication
from knox.crypto import hash_token
from knox.models import AuthToken
from rest_framework.exceptions import AuthenticationFailed

from apps.core.records import direct

HOLDER = f"SELECT user_id FROM {AuthToken._meta.db_table} WHERE digest = %s AND expiry > %s"


class BearerAuthentication(TokenAuthentication):
    def authenticate_credentials(self, token: bytes) -> Any:
        """One look-up by the token's hash. Knox would also prune the user's tokens, which a job does instead."""
        digest = hash_token(token.decode("latin-1"))
        holder = direct.Subquery(HOLDER, [digest, connection.ops.adapt_datetimefield_value(timezone.now())])
        for user in direct.select(get_user_model(), id=holder):
            return self.validate_user(AuthToken(digest=digest, user=user))
        raise AuthenticationFailed(_("Invalid token."))


class BearerScheme(OpenApiAuthenticationExtension):
    target_class = BearerAuthentication
    name = "bearer"
    priority = 1

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
