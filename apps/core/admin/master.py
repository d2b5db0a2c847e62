"""The admin of plain master data: ordinary editing, audited. Rows are disabled, never deleted."""

from typing import Any

from django import forms
from django.contrib.admin import ModelAdmin
from django.db import connection, models
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.html import format_html
from django.utils.translation import gettext as _

from apps.core import errors
from apps.core.admin import dialogs
from apps.core.admin.records import RecordAdmin
from apps.core.approvals.edits import save_or_ask
from apps.core.approvals.filing import AwaitingApproval
from apps.core.commands import Context
from apps.core.display import admin_url
from apps.core.records import Versioned, hidden_fields
from apps.core.scopes.filter import scoped
from apps.core.scopes.grants import ALL, granted_roots


class MasterAdmin(RecordAdmin):
    change_form_before_template = "core/seen_version.html"
    # Columns that other rows rely on, and so are set only when the row is created.
    fixed_after_creation: tuple[str, ...] = ()

    def shows_period(self) -> bool:
        return False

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

    def get_exclude(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return (*(self.exclude or ()), *hidden_fields(self.model))

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return (*self.readonly_fields, *(self.fixed_after_creation if obj else ()))

    def get_field_queryset(self, db: str | None, db_field: Any, request: HttpRequest) -> QuerySet:
        rows = db_field.related_model._default_manager.all()
        return scoped(request.user, rows) if hasattr(rows.model, "scope") else rows

    def get_form(self, request: HttpRequest, obj: Any = None, **kwargs: Any) -> Any:
        base: Any = super().get_form(request, obj, **kwargs)
        if not (request.method == "POST" and connection.in_atomic_block):
            return base
        refusal = getattr(request, "refusal", "")
        if isinstance(obj, Versioned):
            current = str(Context().lock_row(type(obj), obj.pk).version)
            if request.POST.get("seen_version", current) != current:
                again = _("This record changed after you opened it, so nothing was saved.")
                refusal = format_html(
                    '{} <a class="underline" href="{}">{}</a>', again, request.path, _("Open the form again")
                )

        class Refused(base):
            def clean(self) -> Any:
                raise forms.ValidationError(refusal)

        return Refused if refusal else base

    def save_model(self, request: HttpRequest, obj: models.Model, form: Any, change: bool) -> None:
        self._save(request, obj)

    def save_formset(self, request: HttpRequest, form: Any, formset: Any, change: bool) -> None:
        for row in formset.save(commit=False):
            self._save(request, row)

    def _save(self, request: Any, row: models.Model) -> None:
        if approval := save_or_ask(Context.from_request(request, "admin"), row):
            request.awaiting = [*getattr(request, "awaiting", ()), AwaitingApproval(approval)]

    def changeform_view(self, request: HttpRequest, *args: Any, **kwargs: Any) -> Any:
        try:
            return super().changeform_view(request, *args, **kwargs)
        except errors.BusinessError as refusal:
            # Once more, as a form with that error, so that what was typed stays on the screen.
            vars(request)["refusal"] = refusal.message
            return super().changeform_view(request, *args, **kwargs)

    def log_addition(self, request: HttpRequest, obj: Any, message: Any) -> Any:
        """The audit log has it, once it is saved."""

    log_change = log_addition

    def response_add(self, request: HttpRequest, obj: Any, post_url_continue: Any = None) -> Any:
        return self._to_the_request(request) or super().response_add(request, obj, post_url_continue)

    def response_change(self, request: HttpRequest, obj: Any) -> Any:
        return self._to_the_request(request) or super().response_change(request, obj)

    def _to_the_request(self, request: HttpRequest) -> HttpResponse | None:
        pages = [dialogs.tell_waiting(request, waiting) for waiting in getattr(request, "awaiting", ())]
        return redirect(pages[0] or admin_url(self, "changelist")) if pages else None

    def response_post_save_add(self, request: HttpRequest, obj: models.Model) -> HttpResponse:
        return redirect(admin_url(self, "record", obj.pk))

    response_post_save_change = response_post_save_add
