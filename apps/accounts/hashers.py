import bcrypt
from django.contrib.auth.hashers import Argon2PasswordHasher, BCryptPasswordHasher

BCRYPT_BYTES = 72


class Argon2idHasher(Argon2PasswordHasher):
    """At the strength that OWASP's Password Storage Cheat Sheet recommends."""

    memory_cost = 19 * 1024
    time_cost = 2
    parallelism = 1


class PhpBcryptHasher(BCryptPasswordHasher):
    """Checks imported passwords, which are replaced at the first sign-in. PHP ignores what follows 72 bytes."""

    def encode(self, password: str, salt: bytes) -> str:  # type: ignore[override]
        hashed = bcrypt.hashpw(password.encode()[:BCRYPT_BYTES], salt)
        return f"{self.algorithm}${hashed.decode('ascii')}"
