from typing import Any

from django import forms
from django.contrib import admin, messages
from django.db.models import Count, Q, QuerySet
from django.http import HttpRequest
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.attachments import rich_text
from apps.attachments.picture_forms import PicturesAdmin
from apps.core import clock
from apps.core.admin import RecordAdmin, buttons
from apps.core.display import admin_url
from apps.places.pictures import shown_picture
from apps.storefront.models import Agreement, Banner, Consent, ShopSettings
from apps.storefront.queries import live_banners

SETTINGS = (
    (_("Name and look"), ("name", "slogan", "logo", "colour"), ""),
    (
        _("Customer service"),
        ("service_phone", "service_hours", "wechat_id", "wechat_qr"),
        _("Buyers reach these from every screen of the shop."),
    ),
    (
        _("Bank account for top-ups by transfer"),
        ShopSettings.BANK,
        _("Buyers see it when they top up. A change of it waits for a second person."),
    ),
    (_("Licence and ICP filing"), ("company_name", "licence_no", "licence_image", "icp_no"), ""),
)
PICTURES = ("logo", "wechat_qr", "licence_image")


@admin.register(ShopSettings)
class ShopSettingsAdmin(PicturesAdmin):
    list_display = ("name",)
    fieldsets = [(title, {"fields": names, "description": hint}) for title, names, hint in SETTINGS]
    sections = [
        (title, [f"{name}_shown" if name in PICTURES else name for name in names]) for title, names, _hint in SETTINGS
    ]
    other_details = False

    logo_shown = shown_picture("logo", _("logo"))
    wechat_qr_shown = shown_picture("wechat_qr", _("customer service WeChat code"))
    licence_image_shown = shown_picture("licence_image", _("business licence"))

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: Any = None) -> Any:
        shop = ShopSettings.load()
        return redirect(admin_url(self, "record" if shop.name else "change", shop.pk))

    def formfield_for_dbfield(self, db_field: Any, request: HttpRequest, **kwargs: Any) -> Any:
        if db_field.name == "colour":
            kwargs["widget"] = forms.ColorInput({"style": "height: 38px; width: 96px"})
        return super().formfield_for_dbfield(db_field, request, **kwargs)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        """The bank account apart, so that the rest does not wait for its second person."""
        stored = ShopSettings.load()
        bank = {name: getattr(obj, name) for name in ShopSettings.BANK if name in obj.changes()}
        for name in bank:
            setattr(obj, name, getattr(stored, name))
        has_others = bool(obj.changes())
        if has_others:
            super().save_model(request, obj, form, change)
        if bank:
            shop = ShopSettings.load()
            for name, value in bank.items():
                setattr(shop, name, value)
            super().save_model(request, shop, form, change)
        if has_others and hasattr(request, "awaiting"):
            messages.success(request, _("All but the bank account was saved."))

    def record_buttons(self, request: HttpRequest, row: Any) -> list[buttons.Button]:
        return [buttons.Button(_("See the shop"), reverse("shop"))]


@admin.register(Banner)
class BannerAdmin(PicturesAdmin):
    list_display = ("title", "opens", "priority", "standing")
    list_filter = ("is_active",)
    list_select_related = Banner.TARGETS
    search_fields = ("title",)
    pictured_by = "image"
    ordering = ("-priority", "-pk")
    autocomplete_fields = Banner.TARGETS
    fieldsets = (
        (None, {"fields": ("title", "subtitle", "image", "shows_title", "priority", "is_active")}),
        (_("It opens one of these"), {"fields": Banner.TARGETS}),
    )
    sections = ((_("Details"), ("picture", "subtitle", "shows_title", *list_display[1:])),)
    other_details = False

    picture = shown_picture("image", _("picture"))

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        live = list(live_banners(clock.now()).values_list("pk", flat=True))
        return super().get_queryset(request).annotate(is_shown=Q(pk__in=[0, *live]))

    @admin.display(description=_("it opens"))
    def opens(self, banner: Banner) -> str:
        target = getattr(banner, banner.kind)
        return f"{Banner._meta.get_field(banner.kind).verbose_name} · {target.name}"  # type: ignore[union-attr]

    @admin.display(description=_("shown in the shop"))
    def standing(self, banner: Any) -> Any:
        if banner.is_shown:
            return _("Yes")
        return _("No: it opens nothing on sale, or eight come before it") if banner.is_active else _("No")


@admin.register(Agreement)
class AgreementAdmin(RecordAdmin):
    list_display = ("title", "changes", "agreed", "created_by", "created_at")
    list_filter = ("kind",)
    sections = ((_("Details"), list_display[1:]),)
    other_details = False
    record_template = "shop/agreement.html"

    def shows_period(self) -> bool:
        return False

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).annotate(consent_total=Count("consents"))

    @admin.display(description=_("agreement"))
    def title(self, agreement: Agreement) -> str:
        return str(agreement)

    @admin.display(description=_("buyers who agreed"))
    def agreed(self, agreement: Any) -> int:
        return int(agreement.consent_total)

    def record_context(self, request: HttpRequest, row: Agreement) -> dict[str, Any]:
        return {"text": rich_text.for_display(row.content, own_only=True)}


@admin.register(Consent)
class ConsentAdmin(RecordAdmin):
    list_display = ("user", "agreement", "created_at")
    search_fields = ("=user__username", "=user__phone")
