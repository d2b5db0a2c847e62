from hashlib import sha256
from secrets import token_hex

# It tells a key from a person's token, and lets a scanner find one that has leaked.
PREFIX = "fcapi_"


def new_secret() -> str:
    return PREFIX + token_hex(32)


def digest_of(secret: str) -> str:
    """256 random bits need neither a salt nor a slow hash."""
    return sha256(secret.encode()).hexdigest()
