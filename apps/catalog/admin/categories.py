from typing import Any

from django.contrib import admin
from django.db.models import Count, F, QuerySet
from django.db.models.functions import Coalesce
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from apps.attachments.picture_forms import PicturesAdmin
from apps.catalog import licences
from apps.catalog.models import Category, Product
from apps.catalog.models.categories import in_category
from apps.core.commands import Context
from apps.places.pictures import shown_picture


@admin.register(Category)
class CategoryAdmin(PicturesAdmin):
    list_display = ("title", "product_count", "priority", "requires_licence", "is_active")
    list_filter = ("is_active",)
    list_select_related = ("parent",)
    search_fields = ("name", "parent__name")
    pictured_by = "image"
    sections = ((_("Details"), ("picture", "parent", *list_display[1:])),)
    other_details = False
    # Each main category, then its own.
    ordering = (
        Coalesce("parent__priority", "priority").desc(),
        Coalesce("parent_id", "id").asc(),
        F("parent_id").asc(nulls_first=True),
        "-priority",
        "pk",
    )

    picture = shown_picture("image", _("picture"))

    def get_queryset(self, request: HttpRequest) -> QuerySet:
        return super().get_queryset(request).annotate(product_total=Count("products"))

    def get_field_queryset(self, db: str | None, db_field: Any, request: HttpRequest) -> QuerySet:
        return super().get_field_queryset(db, db_field, request).filter(parent=None)

    @admin.display(description=_("name"))
    def title(self, category: Category) -> str:
        return str(category)

    @admin.display(description=_("products directly in it"))
    def product_count(self, category: Any) -> int:
        return int(category.product_total)

    def save_model(self, request: HttpRequest, obj: Any, form: Any, change: bool) -> None:
        super().save_model(request, obj, form, change)
        if change and {"requires_licence", "parent"} & {*form.changed_data}:
            ctx = Context.from_request(request, "admin")
            licences.follow_category(ctx, Product.objects.filter(in_category(obj.pk)))
