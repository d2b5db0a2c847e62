"""The word lists of farm work, and the duties that it needs."""

from django.db import models
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from apps.core.dictionary.groups import TermGroup

WORK_TYPES = TermGroup(
    "work_type",
    _("Type of work"),
    {
        "rounds": pgettext_lazy("work", "Rounds"),
        "tilling": pgettext_lazy("work", "Tilling"),
        "sowing": pgettext_lazy("work", "Sowing"),
        "watering": pgettext_lazy("work", "Watering"),
        "fertilising": pgettext_lazy("work", "Fertilising"),
        "weeding": pgettext_lazy("work", "Weeding"),
        "pest_control": pgettext_lazy("work", "Pest control"),
        "feeding": pgettext_lazy("work", "Feeding"),
        "vaccination": pgettext_lazy("work", "Vaccination"),
        "weighing": pgettext_lazy("work", "Weighing"),
        "mucking_out": pgettext_lazy("work", "Cleaning and disinfecting"),
        "harvest": pgettext_lazy("work", "Harvest"),
        "other_work": pgettext_lazy("work", "Other work"),
    },
)
PLANT_STAGES = TermGroup(
    "plant_stage",
    _("Stage of a crop"),
    {
        "preparing": pgettext_lazy("stage", "Preparing the soil"),
        "seedling": pgettext_lazy("stage", "Seedlings"),
        "growing": pgettext_lazy("stage", "Growing"),
        "flowering": pgettext_lazy("stage", "Flowering"),
        "fruiting": pgettext_lazy("stage", "Fruiting"),
        "ripe": pgettext_lazy("stage", "Ripe"),
    },
)
LIVESTOCK_STAGES = TermGroup(
    "livestock_stage",
    _("Stage of livestock"),
    {
        "young": pgettext_lazy("stage", "Young"),
        "rearing": pgettext_lazy("stage", "Rearing"),
        "fattening": pgettext_lazy("stage", "Fattening"),
        "producing": pgettext_lazy("stage", "Producing"),
        "grown": pgettext_lazy("stage", "Fully grown"),
    },
)


class FarmDuty(models.TextChoices):
    FARMING = "farming", _("Crop work")
    HUSBANDRY = "husbandry", _("Animal care")


# The permission that each duty alone carries.
DUTY_PERMS: dict[str, str] = {FarmDuty.FARMING: "production.tend_crops", FarmDuty.HUSBANDRY: "production.tend_animals"}
