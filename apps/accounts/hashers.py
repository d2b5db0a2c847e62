import bcrypt
from django.contrib.auth.hashers import BCryptPasswordHasher

BCRYPT_BYTES = 72


class PhpBcryptHasher(BCryptPasswordHasher):
    """Checks imported passwords, which are replaced at the first sign-in. PHP ignores what follows 72 bytes."""

    def encode(self, password: str, salt: bytes) -> str:  # type: ignore[override]
        hashed = bcrypt.hashpw(password.encode()[:BCRYPT_BYTES], salt)
        return f"{self.algorithm}${hashed.decode('ascii')}"
