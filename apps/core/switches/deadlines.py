"""Time in maintenance does not count against a buyer."""

from datetime import datetime, timedelta

from django.apps import apps
from django.db.models import F

# A buyer needs a while to find that the site is back.
MARGIN = timedelta(hours=1)


def postpone(start: datetime, end: datetime) -> None:
    """Moves each of the models' `buyer_deadlines` that fell in the maintenance, or just after it, by its length."""
    for model in apps.get_models():
        for column in () if model._meta.proxy else getattr(model, "buyer_deadlines", ()):
            missed = model._base_manager.filter(**{f"{column}__gt": start, f"{column}__lt": end + MARGIN})
            missed.update(**{column: F(column) + (end - start)})
