from importlib import import_module
from importlib.util import find_spec

from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _

REGISTERING_MODULES = ("commands", "jobs", "notices", "invariants", "admin", "portal", "sheets")


class CoreConfig(AppConfig):
    name = "apps.core"
    verbose_name = _("System")
    parts = ("approvals", "dictionary", "operations", "switches")

    def ready(self) -> None:
        """Import what registers itself, from each app and from the subpackages that its config lists as `parts`."""
        from apps.core.dictionary.groups import install_terms
        from apps.core.history import triggers
        from apps.core.switches.state import install_switches

        post_migrate.connect(triggers.after_migrating, sender=self)
        post_migrate.connect(install_terms, sender=self)
        post_migrate.connect(install_switches, sender=self)
        for config in apps.get_app_configs():
            if config.name.startswith("apps."):
                for package in (config.name, *(f"{config.name}.{part}" for part in getattr(config, "parts", ()))):
                    for name in REGISTERING_MODULES:
                        if find_spec(f"{package}.{name}"):
                            import_module(f"{package}.{name}")
