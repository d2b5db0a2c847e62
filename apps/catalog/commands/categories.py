from django.utils.translation import gettext_lazy as _

from apps.catalog import licences
from apps.catalog.category_forms import CategoryForm
from apps.catalog.models import Category, Product
from apps.core import errors
from apps.core.approvals.edits import watch
from apps.core.commands import Context, command


@watch(Category)
def two_levels(ctx: Context, category: Category, stored: Category | None) -> None:
    if category.parent_id is None:
        return
    if category.parent_id == category.pk or ctx.lock_row(Category, category.parent_id).parent_id:
        raise errors.invalid(_("Categories have two levels, so choose a main category other than this one."))
    if stored and stored.children.exists():
        raise errors.invalid(_("It has subcategories, so it cannot go under another. Move those first."))


@command(
    "PRODUCT_SET_CATEGORY",
    label=_("Set the category"),
    perm="catalog.change_product",
    form=CategoryForm,
    hint=_("In a category that needs a licence, goods without one go off sale."),
    in_bulk=True,
    rare=True,
)
def set_category(ctx: Context, product: Product, *, category: Category) -> None:
    product.category_id = category.pk
    product.store(ctx)
    licences.follow_category(ctx, Product.objects.filter(pk=product.pk))
