from typing import Any

from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from apps.accounts import commands
from apps.accounts.admin import MerchantAdmin, UserAdmin
from apps.accounts.models import Merchant, User
from apps.core.admin import MerchantPage, merchant_page
from apps.core.admin.neighbours import Table
from apps.core.display import admin_url


@merchant_page(Merchant)
class OwnMerchantPage(MerchantPage):
    list_display = ("name",)
    sections = (
        (_("Details"), ("merchant_no", "contact_name", "contact_phone", "address", "commission_rate", "is_active")),
        (_("What buyers read"), ("introduction", "licence_name", "licence_no", "licence_ends_at", "licence")),
    )
    commands = (commands.edit_contact, commands.edit_introduction)

    licence = MerchantAdmin.licence

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> HttpResponse:
        return redirect(admin_url(self, "record", request.user.merchant_id))  # type: ignore[union-attr]

    def neighbours(self, request: HttpRequest, row: Any) -> list[Table]:
        return []


@merchant_page(User)
class StaffPage(MerchantPage):
    explanation = _("Give each colleague an account of their own, with only the roles that their work needs.")
    list_display = ("username", "name", "phone", "roles", "is_active", "last_login")
    list_filter = ("is_active",)
    search_fields = ("username", "name", "=phone")
    sections = ((_("Details"), list_display),)
    commands = (
        commands.create_staff,
        commands.edit_staff,
        commands.issue_reset_link,
        commands.disable_account,
        commands.enable_account,
        commands.reset_two_step,
    )

    roles = UserAdmin.roles

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).filter(kind=User.Kind.MERCHANT).prefetch_related("groups")

    def neighbours(self, request: HttpRequest, row: Any) -> list[Table]:
        return []
