from datetime import timedelta
from typing import Any

from django import forms
from django.db.models import Q
from django.http import HttpRequest
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context, command
from apps.core.commands.forms import CommandForm, ReasonForm, like
from apps.core.history.audit import audited_values, write_audit
from apps.overseas.resources.keys.secrets import PREFIX, digest_of, new_secret
from apps.overseas.resources.models import ApiKey, OverseasWarehouse
from apps.overseas.resources.models.keys import MANAGE_KEYS

MAX_KEYS = 20
MAX_DAYS = 3650


class KeyForm(CommandForm):
    name = like(ApiKey, "name")
    access = like(ApiKey, "access", help_text=_("Writing covers inbound plans, outbound orders, moves and slots."))
    days = forms.IntegerField(
        label=_("Works for (days)"),
        min_value=1,
        max_value=MAX_DAYS,
        required=False,
        help_text=_("Leave it empty for a key that works until it is revoked."),
    )


def _show_secret(request: HttpRequest, key: Any) -> str:
    text = _("Copy the API key “%(name)s” now. It is not shown again:") % {"name": key.name}
    return format_html('{} <span class="fc-secret">{}</span>', text, key.secret)


@command(
    "OS_API_KEY_CREATE",
    label=_("New API key"),
    perm=MANAGE_KEYS,
    form=KeyForm,
    hint=_("A script that has it acts in your name in this warehouse, for as long as you supervise it."),
    done=_show_secret,
    rare=True,
)
def create_key(
    ctx: Context, warehouse: OverseasWarehouse, *, name: str, access: str = ApiKey.Access.READ, days: int | None = None
) -> ApiKey:
    """The secret is on the returned object alone, as `secret`."""
    live = warehouse.api_keys.filter(Q(expires_at=None) | Q(expires_at__gt=ctx.now), status=ApiKey.Status.ENABLED)
    if live.count() >= MAX_KEYS:
        message = _("A warehouse has at most %(limit)s API keys. Revoke one that is no longer used.")
        raise errors.BusinessError("TOO_MANY_KEYS", message % {"limit": MAX_KEYS})
    secret = new_secret()
    key: Any = warehouse.api_keys.create(
        name=name,
        access=access,
        beginning=secret[: len(PREFIX) + 6],
        digest=digest_of(secret),
        created_by=ctx.user,
        expires_at=ctx.now + timedelta(days=days) if days else None,
    )
    write_audit(ctx, key, {}, audited_values(key))
    key.secret = secret
    return key


@command(
    "OS_API_KEY_REVOKE",
    label=_("Revoke"),
    perm=MANAGE_KEYS,
    form=ReasonForm,
    hint=_("Scripts that use it are refused at once. It cannot be turned on again."),
    states=ApiKey.revoke.sources,
    danger=True,
)
def revoke_key(ctx: Context, key: ApiKey, *, reason: str) -> None:
    key.revoke(ctx)
