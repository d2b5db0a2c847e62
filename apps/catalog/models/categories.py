from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.attachments.addresses import image_address
from apps.core.records import Rank, Versioned
from apps.core.scopes.declaration import Scope

HIGHEST_PRIORITY = 99_999


def priority_field() -> Any:
    return models.PositiveIntegerField(
        _("order of display"),
        default=0,
        blank=True,
        validators=[MaxValueValidator(HIGHEST_PRIORITY)],
        help_text=_("A higher number comes first."),
    )


class Category(Versioned):
    name = models.CharField(_("name"), max_length=30)
    parent = models.ForeignKey(
        "self",
        models.PROTECT,
        null=True,
        blank=True,
        related_name="children",
        verbose_name=_("main category"),
        help_text=_("Leave empty to make it a main category. There are two levels."),
    )
    image = image_address(_("picture"))
    priority = priority_field()
    requires_licence = models.BooleanField(
        _("its goods need a licence"),
        default=False,
        help_text=_("Goods in it, or under it, go off sale at once unless they have a valid, approved licence."),
    )
    is_active = models.BooleanField(
        _("shown in the shop"), default=True, help_text=_("The goods of a hidden category stay on sale.")
    )

    scope = Scope("shop", "cloud")
    # Before its products, which follow a change of its licence rule.
    lock_rank = Rank.ACTIVITY

    class Meta:
        verbose_name = _("product category")
        verbose_name_plural = _("product categories")
        default_permissions = ("view", "add", "change")

    def __str__(self) -> str:
        return f"{self.parent.name} / {self.name}" if self.parent else self.name

    def clean(self) -> None:
        self.priority = self.priority or 0
        if Category.objects.filter(parent=self.parent_id, name=self.name).exclude(pk=self.pk).exists():
            raise ValidationError({"name": _("There is already a category with this name at this level.")})

    @property
    def needs_licence(self) -> bool:
        return self.requires_licence or bool(self.parent and self.parent.requires_licence)

    @classmethod
    def shown(cls) -> models.QuerySet["Category"]:
        return cls.objects.filter(Q(parent=None) | Q(parent__is_active=True), is_active=True).order_by(
            "-priority", "pk"
        )


def in_category(category_id: int) -> Q:
    """For products, those of its subcategories included."""
    return Q(category__in=Category.objects.filter(Q(pk=category_id) | Q(parent=category_id)).values("pk"))
