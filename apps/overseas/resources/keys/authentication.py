from datetime import timedelta
from typing import Any

from django.utils.translation import gettext as _
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import BaseAuthentication
from rest_framework.exceptions import AuthenticationFailed, PermissionDenied
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request

from apps.core import clock
from apps.core.api.rates import address_of
from apps.overseas.resources.keys.secrets import PREFIX, digest_of
from apps.overseas.resources.models import ApiKey

ROOT = "/api/platform/v1/"
# So that a busy script does not write on every request.
USE_NOTED_EVERY = timedelta(minutes=1)


class KeyAuthentication(BaseAuthentication):
    """The request's user is the key's maker, within the key's limits. Anything else is left to the next class."""

    def authenticate(self, request: Request) -> Any:
        scheme, _space, secret = request.headers.get("Authorization", "").partition(" ")
        if not (scheme.lower() == "bearer" and secret.startswith(PREFIX) and request.path_info.startswith(ROOT)):
            return None
        now = clock.now()
        key = ApiKey.objects.select_related("created_by", "warehouse").filter(digest=digest_of(secret)).first()
        if key is None:
            raise AuthenticationFailed(_("There is no such API key."))
        if obstacle := key.obstacle(now):
            raise AuthenticationFailed(obstacle)
        if not key.last_used_at or now - key.last_used_at >= USE_NOTED_EVERY:
            ApiKey.objects.filter(pk=key.pk).update(last_used_at=now, last_used_ip=address_of(request))
        if key.access == ApiKey.Access.READ and request.method not in SAFE_METHODS:
            raise PermissionDenied(_("This API key can only read."))
        key.created_by.acting_key = key.limits()
        return key.created_by, key

    def authenticate_header(self, request: Request) -> str:
        return "Bearer"


class KeyScheme(OpenApiAuthenticationExtension):
    target_class = KeyAuthentication
    name = "apiKey"

    def get_security_requirement(self, auto_schema: Any) -> Any:
        """The PDA's routes share their views with the platform's, but take no key."""
        return {self.name: []} if auto_schema.path.startswith(ROOT) else None

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer", "description": "An API key, made on a warehouse's page."}
