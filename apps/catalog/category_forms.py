from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminSelectWidget

from apps.catalog.models import Category
from apps.core.commands.forms import CommandForm


def _choices() -> list[tuple[Any, str]]:
    rows = list(Category.objects.select_related("parent").order_by("-priority", "pk"))
    tree = [row for main in rows if not main.parent_id for row in (main, *(r for r in rows if r.parent_id == main.pk))]
    marks = {False: "%(name)s", True: str(_("%(name)s (needs a licence)"))}
    return [("", str(_("No category"))), *((row.pk, marks[row.needs_licence] % {"name": row}) for row in tree)]


class CategoryInput(forms.ChoiceField):
    """Cleans to a category. Whoever may edit a product chooses from all of them, whatever their scope."""

    def __init__(self, **options: Any) -> None:
        super().__init__(**{"label": _("Product category"), "choices": _choices, "required": False, **options})

    def clean(self, value: Any) -> Category | None:
        return Category.objects.get(pk=chosen) if (chosen := super().clean(value)) else None


def category_in_admin() -> CategoryInput:
    return CategoryInput(widget=UnfoldAdminSelectWidget)


class CategoryForm(CommandForm):
    category = CategoryInput(required=True)

    def prepare(self) -> None:
        field: Any = self.fields["category"]
        field.choices = [("", _("Choose…")), *_choices()[1:]]
        self.initial["category"] = self.target and self.target.category_id
