from typing import Any

from django.apps import AppConfig
from django.core import checks
from django.core.signals import request_started
from django.db.backends.signals import connection_created
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _

from apps.core.loading import load_registering_modules, modules_left_out


class CoreConfig(AppConfig):
    name = "apps.core"
    verbose_name = _("System")
    features = ("apps.core.approvals", "apps.core.dictionary", "apps.core.operations", "apps.core.switches")

    def ready(self) -> None:
        from apps.core.dictionary.groups import install_terms
        from apps.core.history import triggers
        from apps.core.records.undocumented import read_moments_faster, spare_the_ping
        from apps.core.switches.state import install_switches

        connection_created.connect(read_moments_faster)
        request_started.connect(spare_the_ping)
        post_migrate.connect(triggers.after_migrating, sender=self)
        post_migrate.connect(install_terms, sender=self)
        post_migrate.connect(install_switches, sender=self)
        loaded = load_registering_modules()

        @checks.register
        def everything_is_loaded(**options: Any) -> list[checks.Error]:
            return list(modules_left_out(loaded))
