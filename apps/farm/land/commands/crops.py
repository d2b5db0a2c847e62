from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import Upload
from apps.core.commands import Context, command
from apps.core.commands.forms import ReasonForm
from apps.farm.land.models import Crop
from apps.places.pictures import PictureForm, set_picture


@command("CROP_PICTURE", label=_("Upload the picture"), perm="land.change_crop", form=PictureForm)
def set_crop_picture(ctx: Context, crop: Crop, *, picture: Upload) -> None:
    set_picture(ctx, crop, "image", picture)


@command("CROP_ENABLE", label=_("Enable"), perm="land.change_crop", states=Crop.enable.sources, usual=True)
def enable_crop(ctx: Context, crop: Crop) -> None:
    crop.enable(ctx)


@command(
    "CROP_DISABLE",
    label=_("Disable"),
    perm="land.change_crop",
    hint=_("Orders that are already placed go on."),
    form=ReasonForm,
    states=Crop.disable.sources,
    danger=True,
)
def disable_crop(ctx: Context, crop: Crop, *, reason: str) -> None:
    crop.disable(ctx)
