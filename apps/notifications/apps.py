from typing import Any

from django.apps import AppConfig
from django.db import connection
from django.db.models.signals import post_migrate
from django.utils.translation import gettext_lazy as _


class NotificationsConfig(AppConfig):
    name = "apps.notifications"
    verbose_name = _("Messages")

    def ready(self) -> None:
        post_migrate.connect(self.install_templates, sender=self)

    def install_templates(self, plan: Any = None, **kwargs: Any) -> None:
        """An upgrade brings the templates of its new notices, and leaves edited ones alone."""
        from apps.notifications.letters import default_template
        from apps.notifications.models import Template
        from apps.notifications.registry import NOTICES

        migrated = Template._meta.db_table in connection.introspection.table_names()
        if migrated and not any(backwards for _migration, backwards in plan or ()):
            missing = NOTICES.keys() - set(Template.objects.values_list("code", flat=True))
            Template.objects.bulk_create(default_template(NOTICES[code]) for code in sorted(missing))
