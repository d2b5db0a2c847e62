from django.apps import AppConfig
from django.core import checks
from django.utils.translation import gettext_lazy as _


class PaymentsConfig(AppConfig):
    name = "apps.payments"
    verbose_name = _("Payments")

    def ready(self) -> None:
        from apps.payments.checks import provider_settings
        from apps.payments.commands.top_ups import TOP_UP, TOP_UP_PURPOSE
        from apps.payments.purposes import PURPOSES

        PURPOSES[TOP_UP] = TOP_UP_PURPOSE
        checks.register(provider_settings)
