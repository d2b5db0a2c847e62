from collections.abc import Iterable, Sequence
from typing import Any

from django import forms
from django.conf import settings
from django.contrib import admin
from django.contrib.auth.models import Group, Permission
from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet, prefetch_related_objects
from django.http import HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import URLPattern, path
from django.utils.html import format_html
from django.utils.translation import gettext_lazy as _
from django_otp.plugins.otp_totp.models import TOTPDevice
from knox.models import AuthToken
from unfold.widgets import UnfoldAdminCheckboxSelectMultipleWidget

from apps.accounts import access_report, sign_in
from apps.accounts.authority import Authority
from apps.accounts.models import AccountReset, AdminScope, Merchant, Role, User
from apps.accounts.service import admin as service_admin  # noqa: F401 (registers its pages)
from apps.accounts.staff_forms import STAFF_KINDS
from apps.core import clock, phones
from apps.core.admin import MasterAdmin, Queue, RecordAdmin
from apps.core.admin.changes import OTHER_VALUES, AuditedValue
from apps.core.admin.neighbours import Table
from apps.core.approvals.edits import MASTER_EDIT
from apps.core.commands import Context
from apps.core.display import EMPTY, thumbnail
from apps.core.history.audit import write_audit
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import has_whole_domain
from apps.core.scopes.models import PERMISSION_PREFIX

admin.site.unregister([Group, AuthToken, TOTPDevice])


def role_names(names: Iterable[str]) -> str:
    return ", ".join(str(Role(name=name)) for name in names)


def permission_names(codenames: list[str]) -> str:
    return "; ".join(
        map(access_report.permission_label, access_report.in_order(Permission.objects.filter(codename__in=codenames)))
    )


def yes_or_no(value: bool) -> Any:
    return _("Yes") if value else _("No")


OTHER_VALUES.add("roles", AuditedValue(_("roles"), role_names))
OTHER_VALUES.add("permissions", AuditedValue(_("Permissions"), permission_names))
OTHER_VALUES.add("two_step", AuditedValue(_("Two-step sign-in"), yes_or_no))


@admin.register(Merchant)
class MerchantAdmin(MasterAdmin):
    list_display = ("name", "merchant_no", "contact_name", "contact_phone", "commission_rate", "is_active")
    list_filter = ("is_active",)
    search_fields = ("name", "=merchant_no", "=contact_phone")
    sections = (
        (_("Details"), (*list_display, "address")),
        (_("What buyers read"), ("introduction", "licence_name", "licence_no", "licence_ends_at", "licence")),
    )
    other_details = False
    queues = (Queue(_("Merchants without a valid business licence"), "accounts.change_merchant", {"unlicensed": "1"}),)

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        lacking = Q(licence_no="") | Q(licence_ends_at__isnull=False, licence_ends_at__lte=clock.now())
        return super().get_queryset(request).alias(unlicensed=lacking & Q(is_active=True, is_platform__isnull=True))

    @admin.display(description=_("business licence"))
    def licence(self, merchant: Merchant) -> str:
        address = merchant.licence_image
        return format_html('<a href="{}">{}</a>', address, thumbnail(address, 160)) if address else EMPTY

    def get_readonly_fields(self, request: HttpRequest, obj: Any = None) -> tuple[str, ...]:
        return (*super().get_readonly_fields(request, obj), *(["is_active"] if obj and obj.is_platform else []))


@admin.register(User)
class UserAdmin(RecordAdmin):
    list_display = ("username", "name", "phone", "kind", "merchant", "is_active", "last_login")
    list_filter = ("kind", "is_active", "date_joined")
    search_fields = ("username", "name", "=phone")
    sections = ((_("Details"), ("username", "name", "phone", "kind", "roles", "two_step", "is_active")),)
    record_template = "accounts/user.html"

    def get_urls(self) -> list[URLPattern]:
        view = self.admin_site.admin_view(self.reach_view)
        return [path("<int:pk>/access/", view, name="accounts_user_reach"), *super().get_urls()]

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        """Its only button makes a staff account."""
        able = any(map(Authority.of_viewer(request.user).manages, STAFF_KINDS))
        return super().changelist_view(request, extra_context if able else {**(extra_context or {}), "buttons": []})

    def table(self, request: HttpRequest, rows: Sequence[Any], *args: Any, **kwargs: Any) -> Table:
        """Reads at once what the rows' buttons depend on."""
        prefetch_related_objects(rows, "totpdevice_set")
        Authority.of_viewer(request.user).read_ahead(rows)
        return super().table(request, rows, *args, **kwargs)

    def record_context(self, request: HttpRequest, row: User) -> dict[str, Any]:
        return {"may_review_access": self._may_review_access(request)}

    def reach_view(self, request: HttpRequest, pk: int) -> HttpResponse:
        person = self.viewable_row(request, pk)
        if not self._may_review_access(request):
            raise PermissionDenied
        page = {
            "title": _("What can this person see"),
            "scopes": access_report.scopes_of(person),
            "sources": list(access_report.permissions_of(person)),
            "lists": access_report.lists_of(person),
            # A packer's phone shows the receiver's number.
            "sees_phones": phones.may_see(person) or person.has_perm("fulfillment.ship_fulfillment"),
        }
        return TemplateResponse(request, "accounts/access_report.html", {**self.page_context(request, person), **page})

    def _may_review_access(self, request: HttpRequest) -> bool:
        return request.user.has_perm("accounts.view_adminscope") and has_whole_domain(request.user, Domain.SYSTEM)

    @admin.display(description=_("roles"))
    def roles(self, user: User) -> str:
        return role_names(group.name for group in user.groups.all()) or EMPTY

    @admin.display(description=_("Two-step sign-in"))
    def two_step(self, user: User) -> Any:
        return EMPTY if user.is_buyer else yes_or_no(sign_in.has_two_step(user))


@admin.register(AccountReset)
class AccountResetAdmin(RecordAdmin):
    list_display = ("user", "kind", "made_by", "created_at", "link_used_at", "holds_until")
    list_filter = ("kind", "created_at")
    search_fields = ("=user__username",)


class PermissionsField(forms.ModelMultipleChoiceField):
    def label_from_instance(self, obj: Permission) -> str:
        return access_report.permission_label(obj)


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
        return {
            "permissions": access_report.by_record(access_report.in_order(row.permissions.all())),
            "holders": User.objects.filter(groups=row.pk).order_by("pk"),
        }

    @admin.display(description=_("role"))
    def role(self, role: Role) -> str:
        return str(role)

    @admin.display(description=_("ready-made"))
    def ready_made(self, role: Role) -> Any:
        return yes_or_no(role.name in Role.READY_MADE)


@admin.register(AdminScope)
class AdminScopeAdmin(RecordAdmin):
    list_display = ("domain_code", "admin", "scope_type", "scope_object_name", "valid_from", "valid_to", "status")
    list_filter = ("status", "domain_code")
    search_fields = ("admin__username", "admin__name")
    sections = ((_("Details"), list_display[:-1]),)
