from datetime import timedelta

from django.conf import settings
from django.db import models


class DemoClock(models.Model):
    """Its one row marks a demo database and says how far that database's clock runs ahead."""

    offset = models.DurationField(default=timedelta)
    complete = models.BooleanField(default=False)
    has_play_services = models.BooleanField(default=False)

    class Meta:
        default_permissions = ()

    def __str__(self) -> str:
        return f"+{self.offset}"


def is_playground() -> bool:
    """Whether anyone may pay with play money, and read any number's SMS code. One real account ends that."""
    real = (settings.WECHAT_APP_SECRET, settings.WECHAT_SERVICE_APP_SECRET, settings.SMS["KEY_SECRET"])
    keys = (settings.WECHAT_PAY.get("PRIVATE_KEY_FILE"), settings.ALIPAY.get("PRIVATE_KEY_FILE"))
    return not (settings.PRODUCTION or any(real + keys)) and DemoClock.objects.filter(has_play_services=True).exists()
