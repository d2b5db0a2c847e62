"""Categories, and each product's category, order, gallery and description."""

import re

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

from apps.attachments import rich_text
from apps.attachments.addresses import validate_image_address
from apps.catalog import licences
from apps.catalog.models import Category, Product, ProductImage
from apps.catalog.models.categories import HIGHEST_PRIORITY
from apps.catalog.models.products import MAX_IMAGES
from apps.crmeb.commands import Entry, SkipError, Table, saved

KINDS, CONTENT = "store_category", "store_product_content"
KEY = "store_category_id"


def _priority(entry: Entry) -> int:
    return min(max(int(entry.number("sort") or 0), 0), HIGHEST_PRIORITY)


def _lineage(entry: Entry) -> list[Entry]:
    """From its main category down to itself. A parent may have a higher id, and so may not be imported yet."""
    rows, line = entry.run.source.rows_by(KINDS, KEY), [entry]
    while (parent := rows.get(line[0].row["pid"])) and all(parent[KEY] != each.row[KEY] for each in line):
        line.insert(0, Entry(entry.run, entry.ctx, entry.table, parent, {}))
    if line[0].number("pid"):
        entry.note(_("Category %(key)s has no parent, and became a main category."), key=line[0].key)
    return line


def _category_under(parent: Category | None, entry: Entry) -> Category:
    name = entry.fitted(Category, "name", "cate_name")
    if known := Category.objects.filter(pk=entry.target(KINDS, KEY) or 0).first():
        return known
    shown = {"image": entry.fitted(Category, "image", "pic"), "is_active": entry.text("is_show") != "0"}
    made = Category(parent=parent, name=name, priority=_priority(entry), **shown)
    return Category.objects.filter(parent=parent, name=name).first() or saved(made)


def category(entry: Entry) -> Category:
    if entry.number("mer_id"):
        raise SkipError(_("It is a merchant's own category. The shop has only the platform's."))
    main, *below = _lineage(entry)
    found = _category_under(None, main)
    if below:
        found = _category_under(found, below[0])
    if below[1:]:
        entry.note(_("There are two levels here, so its goods go into “%(category)s”."), category=found)
    return found


def _is_address(address: str) -> bool:
    try:
        validate_image_address(address)
    except ValidationError:
        return False
    return len(address) <= 500


def _add_gallery(entry: Entry, product: Product) -> None:
    """Versions keep it as a list in JSON, or separated by commas."""
    listed = re.findall(r"""[^\s,"'\[\]]+""", entry.text("slider_image").replace("\\/", "/"))
    if not listed or product.images.exists():
        return
    addresses = [address for address in dict.fromkeys([product.image, *listed]) if address]
    kept = list(filter(_is_address, addresses))[:MAX_IMAGES]
    if left_out := len(addresses) - len(kept):
        message = _("%(count)s pictures were left out. A product has up to %(limit)s, each with a whole address.")
        entry.note(message, count=left_out, limit=MAX_IMAGES)
    for position, address in enumerate(kept):
        ProductImage.objects.create(product=product, imported_address=address, position=position)
    product.image = next(iter(kept), "")


def _details(entry: Entry) -> str:
    html = "".join(str(row["content"] or "") for row in entry.related(CONTENT)[:1])
    # The old editor writes a picture's address without its scheme.
    details = rich_text.sanitised(re.sub(r"""(?<=src=["'])//""", "https://", html))
    if len(details) > rich_text.MAX_CHARACTERS:
        entry.note(
            _("Its description is longer than %(limit)s characters, and was left out."), limit=rich_text.MAX_CHARACTERS
        )
        return ""
    if lost := len(rich_text.pictures_in(html)) - len(rich_text.pictures_in(details)):
        entry.note(_("%(count)s pictures of its description have no whole address, and were left out."), count=lost)
    if re.search(r"<(video|iframe|embed)\b", html, re.IGNORECASE):
        entry.note(_("A video in its description was left out."))
    return details


def presentation(entry: Entry) -> Product:
    """It fills only what is empty, so it can follow an import by an earlier version without undoing edits."""
    product = entry.ctx.lock_row(Product, entry.parent("store_product", "product_id"))
    details, category_id = product.details or _details(entry), product.category_id or entry.target(KINDS, "cate_id")
    if entry.number("cate_id") and not category_id:
        entry.note(_("Its category is missing or was skipped, so it has none."))
    product.details, product.category_id, product.priority = details, category_id, product.priority or _priority(entry)
    _add_gallery(entry, product)
    product.store(entry.ctx)
    if product.category_needs_licence:
        licences.restate(entry.ctx, product.pk)
    return product


CATEGORIES = Table(KINDS, (KEY,), ("pid", "cate_name"), category, {}, is_optional=True)
PRESENTATION = Table(
    "store_product",
    ("product_id",),
    (),
    presentation,
    {CONTENT: ("product_id", "product_id")},
    watched=("cate_id", "slider_image"),
    part="presentation",
)
