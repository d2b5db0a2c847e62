from contextlib import suppress
from typing import Any

from django.apps import AppConfig
from django.apps import apps as installed
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class StorefrontConfig(AppConfig):
    name = "apps.storefront"
    verbose_name = _("Shop front")

    def ready(self) -> None:
        post_migrate.connect(self.install_settings, sender=self)

    def install_settings(self, apps: Any = installed, **signal: Any) -> None:
        """`apps` is what has been migrated."""
        with suppress(LookupError):
            apps.get_model("storefront.ShopSettings").objects.get_or_create(pk=1)
