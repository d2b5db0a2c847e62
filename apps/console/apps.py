from django.apps import AppConfig
from django.core.signals import got_request_exception
from django.db.models.signals import post_migrate, pre_migrate
from django.utils.translation import gettext_lazy as _


class ConsoleConfig(AppConfig):
    name = "apps.console"
    parts = ("crmeb", "health", "support", "upgrades")
    verbose_name = _("Console")

    def ready(self) -> None:
        from apps.console.health import declarations, secret_keys, writing
        from apps.console.upgrades import guards
        from apps.core.history import triggers
        from apps.core.operations.recalculation import SUMMARIES
        from apps.core.switches.state import BEFORE_SWITCHING_ON, ENTRANCES

        SUMMARIES.update(declarations.SUMMARIES)
        ENTRANCES.update({code: line for line, codes in declarations.ENTRANCES.items() for code in codes})
        BEFORE_SWITCHING_ON.append(guards.require_verified_upgrade)
        pre_migrate.connect(guards.keep_the_facts, sender=self)
        pre_migrate.connect(triggers.before_migrating, sender=self)  # Only once that has not refused.
        post_migrate.connect(secret_keys.note_key, sender=self)
        got_request_exception.connect(writing.note_failed_request)
