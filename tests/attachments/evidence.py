"""Photos from the field, through the API."""

from apps.accounts.service.commands import grant_duty
from tests.attachments.files import posted
from tests.factories import BuyerFactory, superuser
from tests.helpers import Api, by


def farmhand(farm):
    user = BuyerFactory(kind="service")
    grant_duty(by(superuser()), user, duty_code="farming", root=farm)
    return user


def send(user, farm, content=None, name="photo.jpg", key=None, **changes):
    data = {"file": posted(content, name), "scope_object_type": "farm", "scope_object_id": farm.pk, **changes}
    return Api(user, "/api/field/v1/").post("evidence", data, key, format="multipart")


def download(user, evidence):
    return Api(user, "/api/field/v1/").get(f"evidence/{evidence.pk}/file")
