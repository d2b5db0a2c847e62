"""Hashes under `SECRET_KEY`. What was made before a change of key is still known through `SECRET_KEY_FALLBACKS`."""

from hmac import HMAC

from django.conf import settings
from django.utils.crypto import salted_hmac


def under_each_key(purpose: str, value: str) -> list[HMAC]:
    """Store the first, which is the current key's. Accept any."""
    keys = (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS)
    return [salted_hmac(purpose, value, key, algorithm="sha256") for key in keys]


def hashes(purpose: str, value: str) -> list[str]:
    return [keyed.hexdigest() for keyed in under_each_key(purpose, value)]


def fingerprints() -> list[str]:
    """They tell keys apart, and give none away."""
    return [digest[:16] for digest in hashes("backup", "")]
