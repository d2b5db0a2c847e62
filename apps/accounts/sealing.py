"""Encrypts two-step keys under SECRET_KEY, so that a copy of the database gives none away."""

import os
from base64 import b64decode, b64encode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM
from django.conf import settings
from django.utils.crypto import salted_hmac

NONCE = 12


def _cipher(secret: str | bytes) -> AESGCM:
    return AESGCM(salted_hmac("two-step keys", "", secret, algorithm="sha256").digest())


def seal(key: bytes, user_id: int) -> str:
    """Bound to its account, so that it is of no use in another's row."""
    nonce = os.urandom(NONCE)
    return b64encode(nonce + _cipher(settings.SECRET_KEY).encrypt(nonce, key, b"%d" % user_id)).decode()


def unseal(sealed: str, user_id: int) -> bytes | None:
    """None if it was sealed under a key that the settings no longer have."""
    raw = b64decode(sealed)
    for secret in (settings.SECRET_KEY, *settings.SECRET_KEY_FALLBACKS):
        try:
            return _cipher(secret).decrypt(raw[:NONCE], raw[NONCE:], b"%d" % user_id)
        except InvalidTag:
            continue
    return None
