from django_otp.oath import totp
from django_otp.plugins.otp_totp.models import TOTPDevice

WRONG = "no code"


def enrolled(user):
    """Gives a code that the app shows now."""
    return f"{totp(TOTPDevice.objects.create(user=user, name='app').bin_key):06}"
