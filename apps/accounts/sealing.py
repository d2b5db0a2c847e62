"""Encrypts two-step keys under SECRET_KEY, so that a copy of the database gives none away."""

import os
from base64 import b64decode, b64encode

from cryptography.exceptions import InvalidTag
from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from apps.core.keys import under_each_key

NONCE = 12


def _ciphers() -> list[AESGCM]:
    return [AESGCM(keyed.digest()) for keyed in under_each_key("two-step keys", "")]


def seal(key: bytes, user_id: int) -> str:
    """Bound to its account, so that it is of no use in another's row."""
    nonce = os.urandom(NONCE)
    return b64encode(nonce + _ciphers()[0].encrypt(nonce, key, b"%d" % user_id)).decode()


def unseal(sealed: str, user_id: int) -> bytes | None:
    """None if it was sealed under a key that the settings no longer have."""
    raw = b64decode(sealed)
    for cipher in _ciphers():
        try:
            return cipher.decrypt(raw[:NONCE], raw[NONCE:], b"%d" % user_id)
        except InvalidTag:
            continue
    return None
