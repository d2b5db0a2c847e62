import os
from typing import Any

from celery import Celery
from celery.signals import beat_init

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("fengcang", include=["apps.core.background.tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")


@beat_init.connect
def schedule_jobs(**kwargs: Any) -> None:
    from apps.core.background.tasks import register_periodic_tasks  # Needs the app registry.

    register_periodic_tasks()
