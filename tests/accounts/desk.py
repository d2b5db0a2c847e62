from apps.accounts.service.commands import grant_duty
from tests.factories import BuyerFactory
from tests.helpers import Api, by


def on_duty(*duty_codes, root=None, merchant=None):
    user = BuyerFactory(kind="service", merchant=merchant)
    for duty_code in duty_codes:
        grant_duty(by(None), user, duty_code=duty_code, root=root)
    return user


def desk_of(user):
    return Api(user, "/api/field/v1/")


def listed(user, path, **query):
    return [row["id"] for row in desk_of(user).get(path, query).json()["results"]]
