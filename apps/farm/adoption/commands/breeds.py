"""Breeds, their categories, and enclosures."""

from django.utils.translation import gettext_lazy as _

from apps.attachments.uploads import Upload
from apps.core.commands import Context, command
from apps.farm.adoption.models import (
    AdoptionCategory,
    AdoptionPlan,
    Breed,
    Enclosure,
)
from apps.places.commands import DISABLE, ENABLE, disable_place, refuse_if_used
from apps.places.models import PlaceStatus
from apps.places.pictures import PictureForm, set_picture


@command("BREED_PICTURE", perm="adoption.change_breed", label=_("Upload the picture"), form=PictureForm)
def set_breed_picture(ctx: Context, breed: Breed, *, picture: Upload) -> None:
    set_picture(ctx, breed, "image", picture)


@command("ENCLOSURE_ENABLE", label=_("Enable"), perm="adoption.change_enclosure", **ENABLE)
def enable_enclosure(ctx: Context, enclosure: Enclosure) -> None:
    enclosure.zone.require_enabled()
    enclosure.enable(ctx)


@command("ENCLOSURE_DISABLE", label=_("Disable"), perm="adoption.change_enclosure", **DISABLE)
def disable_enclosure(ctx: Context, enclosure: Enclosure, *, reason: str) -> None:
    disable_place(ctx, enclosure)


@command("BREED_ENABLE", label=_("Enable"), perm="adoption.change_breed", **ENABLE)
def enable_breed(ctx: Context, breed: Breed) -> None:
    breed.category.require_enabled()
    breed.enable(ctx)


@command("BREED_DISABLE", label=_("Disable"), perm="adoption.change_breed", **DISABLE)
def disable_breed(ctx: Context, breed: Breed, *, reason: str) -> None:
    refuse_if_used(breed, breed.plans.filter(status=AdoptionPlan.Status.ON_SALE).first())
    breed.disable(ctx)


@command("ADOPTION_CATEGORY_ENABLE", label=_("Enable"), perm="adoption.change_adoptioncategory", **ENABLE)
def enable_category(ctx: Context, category: AdoptionCategory) -> None:
    category.enable(ctx)


@command("ADOPTION_CATEGORY_DISABLE", label=_("Disable"), perm="adoption.change_adoptioncategory", **DISABLE)
def disable_category(ctx: Context, category: AdoptionCategory, *, reason: str) -> None:
    refuse_if_used(category, category.breeds.filter(status=PlaceStatus.ENABLED).first())
    category.disable(ctx)
