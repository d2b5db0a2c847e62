"""How one value looks in a list, on a record's page and in its timeline."""

import json
from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from functools import wraps
from typing import Any

from django.apps import apps
from django.contrib.admin.sites import all_sites
from django.db import models
from django.http import HttpRequest
from django.urls import reverse
from django.utils import timezone
from django.utils.html import format_html
from django.utils.translation import gettext as _

from apps.core import links, phones
from apps.core.types.fields import MoneyField, RateField, RefField, StatusField

EMPTY = "–"
# A status code takes the tone of the first word of these that it contains.
TONES = {
    "danger": ("fail", "reject", "frozen", "exception", "missing", "ambiguous", "required", "overdue", "dispute"),
    "warning": ("pending", "awaiting", "unpaid", "partially", "changed", "unresolved", "matured", "buying"),
    "muted": ("draft", "cancel", "void", "closed", "disabled", "released", "ignored", "reversed", "unposted", "none"),
    "success": ("succeeded", "settled", "completed", "accepted", "enabled", "effective", "delivered", "matched"),
}


def registered_admin(request: HttpRequest, model: type[models.Model]) -> Any:
    """The model's admin on the site being viewed."""
    name = getattr(request, "current_app", "") or getattr(request.resolver_match, "namespace", "") or "admin"
    return next(site for site in all_sites if site.name == name and site._registry)._registry.get(model)


def admin_for(request: HttpRequest, model: type[models.Model]) -> Any:
    """The model's admin, if this person may open it."""
    model_admin = registered_admin(request, model)
    return model_admin if model_admin and model_admin.has_view_permission(request) else None


def admin_url(model_admin: Any, view: str, *args: Any) -> str:
    opts = model_admin.opts
    return reverse(f"{model_admin.admin_site.name}:{opts.app_label}_{opts.model_name}_{view}", args=args)


def link(request: HttpRequest, model: type[models.Model], pk: Any, text: Any) -> str:
    model_admin = admin_for(request, model)
    if model_admin is None or not links.opens(request, model_admin, pk):
        return str(text)
    return format_html('<a class="fc-link" href="{}">{}</a>', admin_url(model_admin, "record", pk), text)


def link_to(request: HttpRequest, row: models.Model | None) -> str:
    return link(request, type(row), row.pk, row) if row else EMPTY


def badge(code: str, label: Any) -> str:
    tone = next((tone for tone, words in TONES.items() if any(word in code.lower() for word in words)), "info")
    return format_html('<span class="fc-badge fc-{}">{}</span>', tone, label)


def thumbnail(address: str, side: int = 40) -> str:
    # An imported address on another host stays text: pages load nothing from elsewhere.
    if not address.startswith("/"):
        return address or EMPTY
    image = '<img class="fc-thumbnail" src="{0}?w={2}" alt="" loading="lazy" width="{1}" height="{1}">'
    return format_html(image, address, side, 160 if side <= 80 else 400)


def status_labels(model: type[models.Model]) -> dict[str, Any]:
    fields = [field for field in model._meta.concrete_fields if isinstance(field, StatusField)]
    return {code: label for field in fields for code, label in field.flatchoices}


def money(amount: Any) -> str:
    return f"{Decimal(amount):,.2f}"


def yuan(amount: Decimal) -> str:
    """With its sign before the currency's."""
    return f"{'-' if amount < 0 else ''}¥{money(abs(amount))}"


def percent(basis_points: int) -> str:
    return f"{Decimal(basis_points).scaleb(-2).normalize():f}%"


def moment(value: datetime) -> str:
    """Names its zone only on a page that shows another than the platform's."""
    zone = "" if timezone.get_current_timezone() == timezone.get_default_timezone() else " %Z"
    return f"{timezone.localtime(value):%Y-%m-%d %H:%M{zone}}"


def show_value(field: models.Field, value: Any, whole_phones: bool = False) -> str:
    if value is None or value == "" or value == {}:
        return EMPTY
    if not whole_phones and isinstance(field, models.CharField | models.TextField | models.JSONField):
        value = phones.mask(value, field.name)
    if field.choices:
        label = dict(field.flatchoices).get(value, value)
        return badge(str(value), label) if field.name.endswith("status") else str(label)
    if isinstance(field, MoneyField):
        return money(value)
    if isinstance(field, RateField):
        return percent(value)
    if isinstance(field, models.DateTimeField):
        return moment(field.to_python(value))
    if isinstance(field, models.BooleanField):
        return _("Yes") if value else _("No")
    if isinstance(field, models.JSONField):
        return json.dumps(value, ensure_ascii=False, indent=2)
    # The audit log keeps a decimal as text.
    return f"{Decimal(str(value)).normalize():f}" if isinstance(field, models.DecimalField) else str(value)


def show(request: HttpRequest, row: models.Model, field: models.Field) -> str:
    value = getattr(row, field.name)
    if field.is_relation:
        return link_to(request, value)
    if isinstance(field, RefField) and field.to and value:
        return link(request, apps.get_model(field.to), value, f"#{value}")
    if isinstance(field, StatusField) and value:
        # A model may word its status more exactly than the choices do.
        return badge(str(value), getattr(row, f"get_{field.name}_display")())
    return show_value(field, value, phones.may_see(request.user))


def computed(request: HttpRequest, method: Callable[[Any], Any]) -> Callable[[Any], Any]:
    """A column that an admin's method works out, masked like a stored one."""
    if phones.may_see(request.user):
        return method
    return wraps(method)(lambda row: phones.mask(method(row), method.__name__))
