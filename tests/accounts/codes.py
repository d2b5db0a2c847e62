from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import default_key

from apps.accounts.models import Authenticator

WRONG = "no code"


def enrolled(user):
    """Gives a code that the app shows now."""
    device = Authenticator.of(user.pk, default_key())
    device.save()
    return f"{totp(device.bin_key):06}"
