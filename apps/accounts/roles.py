import json

from django.apps import apps
from django.contrib.auth.management import create_permissions
from django.contrib.auth.models import Group, Permission
from django.db import transaction

from config.home import RESOURCE_DIR


@transaction.atomic
def reset_ready_made_roles() -> None:
    """Reads the fixture itself, as `loaddata` makes a query for each permission of each role."""
    for app in apps.get_app_configs():
        create_permissions(app, verbosity=0)
    permissions = {each.natural_key(): each.pk for each in Permission.objects.select_related("content_type")}
    for entry in json.loads((RESOURCE_DIR / "fixtures/roles.json").read_bytes()):
        role, _created = Group.objects.get_or_create(name=entry["fields"]["name"])
        role.permissions.set(permissions[tuple(key)] for key in entry["fields"]["permissions"])
