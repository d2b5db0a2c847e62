from django_otp.plugins.otp_totp.models import TOTPDevice

from apps.accounts.sealing import seal, unseal


class Authenticator(TOTPDevice):
    """A person's authenticator app. Its `key` column is sealed."""

    class Meta:
        proxy = True
        default_permissions = ()

    @classmethod
    def of(cls, user_id: int, key: str) -> "Authenticator":
        """Not yet saved. `key` is in hexadecimal."""
        return cls(user_id=user_id, name="app", key=seal(bytes.fromhex(key), user_id))

    @property
    def bin_key(self) -> bytes | None:
        return unseal(self.key, self.user_id)

    def verify_token(self, token: str) -> bool:
        if (key := self.bin_key) is None:
            return False
        self.key = seal(key, self.user_id)  # Under today's SECRET_KEY, so that an old one can be retired.
        return bool(super().verify_token(token))
