import os
from typing import Any

from celery import Celery
from celery.signals import beat_init, setup_logging

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("fengcang", include=["apps.core.background.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@setup_logging.connect
def keep_djangos_logging(**kwargs: Any) -> None:
    """While this signal has a receiver, Celery installs no handlers of its own."""


@beat_init.connect
def schedule_jobs(**kwargs: Any) -> None:
    from apps.core.background.tasks import register_periodic_tasks  # Needs the app registry.

    register_periodic_tasks()
