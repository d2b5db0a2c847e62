"""The admin of plain master data: ordinary editing, audited. Rows are disabled, never deleted."""

from typing import Any

from django import forms
from django.contrib.admin import ModelAdmin
from django.db import connection, models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from apps.core import errors
from apps.core.admin.records import RecordAdmin
from apps.core.admin.timeline import MASTER_ADD, MASTER_EDIT
from apps.core.commands import Context
from apps.core.display import admin_url
from apps.core.history.audit import audited_values, write_audit
from apps.core.records import Versioned
from apps.core.scopes.filter import scoped
from apps.core.scopes.grants import ALL, granted_roots


def save_audited(request: HttpRequest, row: models.Model) -> None:
    adding = row._state.adding
    ctx = Context.from_request(request, "admin", operation=MASTER_ADD if adding else MASTER_EDIT)
    stored = None if adding else ctx.lock_row(type(row), row.pk)
    before, after = audited_values(stored), audited_values(row)
    if isinstance(row, Versioned) and isinstance(stored, Versioned):
        # Only the edited columns: stock and balances may have moved since the form was read.
        edited = row.changes()
        after = {**before, **{name: value for name, value in after.items() if name in edited}}
        row.version, row.updated_at = stored.version + 1, ctx.now
        row.save(update_fields=[*edited, "version", "updated_at", *getattr(row, "derived_fields", ())])
    else:
        row.save()
    write_audit(ctx, row, before, after)
    ctx.flush()


class MasterAdmin(RecordAdmin):
    change_form_before_template = "core/seen_version.html"
    # Columns that other rows rely on, and so are set only when the row is created.
    fixed_after_creation: tuple[str, ...] = ()

    def has_add_permission(self, request: HttpRequest) -> bool:
        return ModelAdmin.has_add_permission(self, request) and self._may_add_in_scope(request)

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return ModelAdmin.has_change_permission(self, request, obj)

    def _may_add_in_scope(self, request: HttpRequest) -> bool:
        """Someone limited to a few roots can add only rows that hang under one of them."""
        user: Any = request.user
        scope = getattr(self.model, "scope", None)
        if user.is_superuser or scope is None:
            return bool(user.is_superuser)
        held = ["merchant"] if user.merchant_id else granted_roots(user, scope.domains)
        return ALL in held or any(scope.roots.get(name, "pk") != "pk" for name in held)

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return (*self.readonly_fields, *(self.fixed_after_creation if obj else ()))

    def get_field_queryset(self, db: str | None, db_field: Any, request: HttpRequest) -> QuerySet:
        rows = db_field.related_model._default_manager.all()
        return scoped(request.user, rows) if hasattr(rows.model, "scope") else rows

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        base: Any = super().get_form(request, obj, **kwargs)
        if not (isinstance(obj, Versioned) and request.method == "POST" and connection.in_atomic_block):
            return base
        current = Context().lock_row(type(obj), obj.pk).version

        class UnchangedSinceOpened(base):
            def clean(self) -> Any:
                if request.POST.get("seen_version", str(current)) != str(current):
                    raise forms.ValidationError(errors.version_conflict().message)
                return super().clean()

        return UnchangedSinceOpened

    def save_model(self, request: HttpRequest, obj: models.Model, form: Any, change: bool) -> None:
        save_audited(request, obj)

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        for row in formset.save(commit=False):
            save_audited(request, row)

    def response_post_save_add(self, request: HttpRequest, obj: models.Model) -> HttpResponse:
        return redirect(admin_url(self, "record", obj.pk))

    response_post_save_change = response_post_save_add
