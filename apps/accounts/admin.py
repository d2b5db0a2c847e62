from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.http import HttpRequest
from django.utils.text import capfirst
from django.utils.translation import gettext_lazy as _
from knox.models import AuthToken
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from apps.accounts.models import AdminScope, Merchant, Role, User
from apps.accounts.service import admin as service_admin  # noqa: F401 (registers its pages)
from apps.core.admin import MasterAdmin, RecordAdmin
from apps.core.admin.timeline import MASTER_EDIT
from apps.core.commands import Context
from apps.core.display import EMPTY
from apps.core.history.audit import write_audit
from apps.core.scopes.grants import PERMISSION_PREFIX

admin.site.unregister([Group, AuthToken])

ACTIONS = {"view": _("View"), "add": _("Create"), "change": _("Edit")}


def permission_label(permission: Permission) -> str:
    opts = permission.content_type.model_class()._meta  # type: ignore[union-attr]
    action = dict(opts.permissions).get(permission.codename) or ACTIONS[permission.codename.split("_")[0]]
    return f"{capfirst(opts.verbose_name_plural)}: {action}"


@admin.register(Merchant)
class MerchantAdmin(MasterAdmin):
    list_display = ("name", "merchant_no", "contact_name", "contact_phone", "commission_rate", "is_active")
    list_filter = ("is_active",)
    search_fields = ("name", "=merchant_no", "=contact_phone")


@admin.register(User)
class UserAdmin(RecordAdmin):
    list_display = ("username", "name", "phone", "kind", "merchant", "is_active", "last_login")
    list_filter = ("kind", "is_active")
    search_fields = ("username", "name", "=phone")
    sections = ((_("Details"), ("username", "name", "phone", "kind", "roles", "is_active")),)

    @admin.display(description=_("roles"))
    def roles(self, user: User) -> str:
        return ", ".join(str(Role(name=group.name)) for group in user.groups.all()) or EMPTY


class PermissionsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, obj: Permission) -> str:
        return permission_label(obj)


class RoleForm(forms.ModelForm):
    permissions = PermissionsField(
        Permission.objects.filter(content_type__app_label__in=[app.rpartition(".")[2] for app in settings.PROJECT_APPS])
        .exclude(codename__startswith=PERMISSION_PREFIX)
        .select_related("content_type")
        .order_by("pk"),
        label=_("Permissions"),
        widget=UnfoldAdminCheckboxSelectMultipleWidget,
    )


@admin.register(Role)
class RoleAdmin(MasterAdmin):
    """Superusers only. Ready-made roles are reset by every upgrade, so they cannot be edited."""

    form = RoleForm
    list_display = ("role", "ready_made")
    search_fields = ("name",)
    ordering = ("pk",)
    sections = ((_("Details"), list_display),)
    other_details = False
    record_template = "accounts/role.html"

    def has_change_permission(self, request: HttpRequest, obj: Any = None) -> bool:
        return super().has_change_permission(request, obj) and not (obj and obj.name in Role.READY_MADE)

    def save_related(self, request: HttpRequest, form: Any, formsets: Any, change: bool) -> None:
        codes = form.instance.permissions.values_list("codename", flat=True)
        before = sorted(codes.all())
        super().save_related(request, form, formsets, change)
        ctx = Context.from_request(request, "admin", operation=MASTER_EDIT)
        write_audit(ctx, form.instance, {"permissions": before}, {"permissions": sorted(codes.all())})
        ctx.flush()

    def record_context(self, request: HttpRequest, row: Role) -> dict[str, Any]:
        return {"permissions": map(permission_label, row.permissions.select_related("content_type").order_by("pk"))}

    @admin.display(description=_("role"))
    def role(self, role: Role) -> str:
        return str(role)

    @admin.display(description=_("ready-made"))
    def ready_made(self, role: Role) -> Any:
        return _("Yes") if role.name in Role.READY_MADE else _("No")


@admin.register(AdminScope)
class AdminScopeAdmin(RecordAdmin):
    list_display = ("domain_code", "admin", "scope_type", "scope_object_name", "valid_from", "valid_to", "status")
    list_filter = ("status", "domain_code")
    search_fields = ("admin__username", "admin__name")
