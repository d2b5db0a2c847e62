from django.apps import AppConfig
from django.core.signals import got_request_exception
from django.db.models.signals import post_migrate, pre_migrate


class OpsConfig(AppConfig):
    name = "apps.ops"
    features = ("apps.ops.health", "apps.ops.upgrades")

    def ready(self) -> None:
        from apps.core.history import triggers
        from apps.ops.health import secret_keys, writing
        from apps.ops.upgrades import guards

        pre_migrate.connect(guards.keep_the_facts, sender=self)
        pre_migrate.connect(triggers.before_migrating, sender=self)  # Only once that has not refused.
        post_migrate.connect(secret_keys.note_key, sender=self)
        got_request_exception.connect(writing.note_failed_request)
