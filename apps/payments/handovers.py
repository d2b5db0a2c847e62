"""How a buyer gets what a payment was for, which WeChat asks of a mini-program."""

from collections.abc import Sequence
from typing import NamedTuple

from django.db import models
from django.utils.translation import gettext_lazy as _


class Way(models.IntegerChoices):
    """With WeChat's numbers."""

    COURIER = 1, _("Courier")
    LOCAL = 2, _("Local delivery")
    NO_PARCEL = 3, _("Nothing to send")
    PICKUP = 4, _("Pick up")


class Parcel(NamedTuple):
    # WeChat's id for the carrier, or else the carrier's name.
    carrier: str
    tracking_no: str
    goods: str
    masked_phone: str


class Handover(NamedTuple):
    way: Way
    parcels: Sequence[Parcel] = ()
