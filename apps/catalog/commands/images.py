"""A product's pictures. The first is its cover, which snapshots keep by address."""

from collections.abc import Sequence

from django.utils.translation import gettext_lazy as _

from apps.attachments.models import Attachment
from apps.attachments.uploads import Upload
from apps.catalog.models import Product, ProductImage
from apps.catalog.models.products import MAX_IMAGES
from apps.core.commands import Context, command
from apps.core.errors import BusinessError
from apps.places.pictures import PictureForm

EDIT = "catalog.change_product"


def _update_cover(ctx: Context, product: Product) -> None:
    cover = ProductImage.shown().filter(product=product).first()
    product.image = cover.address if cover else ""
    if product.changes():
        product.store(ctx)
        ctx.emit("product.edited", product)


def append_images(ctx: Context, product: Product, pictures: Sequence[Upload]) -> list[ProductImage]:
    """To a locked product. It writes files, so call it after every other refusal."""
    shown = list(ProductImage.shown().filter(product=product))
    contents = [image.attachment.sha256 if image.attachment else image.address for image in shown]
    contents += [picture.sha256 for picture in pictures]
    if len(contents) > MAX_IMAGES:
        raise BusinessError("TOO_MANY_IMAGES", _("A product has at most %(limit)s pictures.") % {"limit": MAX_IMAGES})
    if any(contents.count(picture.sha256) > 1 for picture in pictures):
        raise BusinessError("DUPLICATE_IMAGE", _("The product already has this picture."))
    added = []
    for position, picture in enumerate(pictures, shown[-1].position + 1 if shown else 0):
        attachment = Attachment.keep(ctx, picture, merchant_id=product.merchant_id, public=True)
        added.append(ProductImage.objects.create(product=product, attachment=attachment, position=position))
    _update_cover(ctx, product)
    return added


@command("PRODUCT_IMAGE_ADD", label=_("Add a picture"), perm=EDIT, form=PictureForm)
def add_image(ctx: Context, product: Product, *, picture: Upload) -> ProductImage:
    return append_images(ctx, product, [picture])[0]


@command(
    "PRODUCT_IMAGE_COVER",
    label=_("Make it the cover"),
    perm=EDIT,
    parents=("product",),
    when=lambda image: not image.removed_at and not image.is_cover,
)
def make_cover(ctx: Context, image: ProductImage) -> None:
    image.position = ProductImage.shown().filter(product=image.product)[0].position - 1
    image.store(ctx)
    _update_cover(ctx, image.product)


@command(
    "PRODUCT_IMAGE_REMOVE",
    label=_("Remove the picture"),
    perm=EDIT,
    hint=_("Earlier orders and activities keep showing it."),
    parents=("product",),
    when=lambda image: not image.removed_at,
    danger=True,
)
def remove_image(ctx: Context, image: ProductImage) -> None:
    image.removed_at = ctx.now
    image.store(ctx)
    _update_cover(ctx, image.product)
