from django.apps import AppConfig
from django.utils.translation import gettext_lazy as _


class WalletsConfig(AppConfig):
    name = "apps.wallets"
    verbose_name = _("Wallets")

    def ready(self) -> None:
        from apps.accounts.resets import BELONGINGS
        from apps.wallets.queries import has_money

        BELONGINGS["wallets"] = has_money
