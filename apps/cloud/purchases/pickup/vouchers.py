"""A voucher is derived from its pickup's number and version whenever it is shown. Only a keyed hash is stored."""

import re
import unicodedata
from textwrap import wrap

from django.utils.crypto import salted_hmac

from apps.cloud.purchases.models.pickups import Pickup
from apps.core.types.fields import UNMISTAKABLE

LENGTH = 12
LOOKALIKES = str.maketrans("OIL", "011")


def voucher_code(pickup: Pickup) -> str:
    secret = salted_hmac("pickup-voucher", f"{pickup.pickup_no}:{pickup.voucher_version}", algorithm="sha256")
    letters = "".join(UNMISTAKABLE[byte % len(UNMISTAKABLE)] for byte in secret.digest()[:LENGTH])
    return "-".join(wrap(letters, 4))


def voucher_hash(code: str) -> str:
    """The same however the code was typed: in any case or width, with or without separators."""
    plain = re.sub(r"[^0-9A-Z]", "", unicodedata.normalize("NFKC", code).upper()).translate(LOOKALIKES)
    return salted_hmac("pickup-voucher-hash", plain, algorithm="sha256").hexdigest()


def sign(pickup: Pickup) -> None:
    pickup.voucher_code_hash = voucher_hash(voucher_code(pickup))
