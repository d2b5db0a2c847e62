from typing import Any

from django.apps import AppConfig
from django.core import checks
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class AccountsConfig(AppConfig):
    name = "apps.accounts"
    verbose_name = _("People and access")

    def ready(self) -> None:
        from apps.accounts.sms.checks import sms_settings

        checks.register(sms_settings)
        post_migrate.connect(self.install_basics, sender=self)

    def install_basics(self, plan: Any = None, **kwargs: Any) -> None:
        """Every migration resets the ready-made roles, so that an upgrade brings their new permissions."""
        from django.db import connection

        from apps.accounts.models import Merchant
        from apps.accounts.roles import reset_ready_made_roles
        from apps.core.defaults import BusinessDefaults

        migrated = Merchant._meta.db_table in connection.introspection.table_names()
        if not migrated or any(backwards for _migration, backwards in plan or ()):
            return
        reset_ready_made_roles()
        Merchant.platform()
        BusinessDefaults.load()
