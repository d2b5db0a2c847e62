"""A picture's address, as snapshots keep it: a path on this site, or a URL from an import."""

import re
from typing import Any

from django.core.validators import URLValidator
from django.db import models

OWN_IMAGE = re.compile(r"/images/[0-9a-f]{32}\.(jpg|png)")


def validate_image_address(address: str) -> None:
    if not OWN_IMAGE.fullmatch(address):
        URLValidator(schemes=["https", "http"])(address)


def image_address(label: Any, **options: Any) -> Any:
    return models.CharField(label, max_length=500, blank=True, validators=[validate_image_address], **options)
