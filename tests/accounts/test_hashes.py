import pytest
from django.contrib.auth.hashers import PBKDF2PasswordHasher

from config import settings as shipped
from tests.factories import PASSWORD, BuyerFactory
from tests.helpers import Api, fresh

pytestmark = pytest.mark.django_db


def test_an_older_hash_becomes_argon2id_when_its_password_is_used(settings):
    settings.PASSWORD_HASHERS = shipped.PASSWORD_HASHERS
    buyer = BuyerFactory(password=None)
    buyer.password = PBKDF2PasswordHasher().encode(PASSWORD, "salt", iterations=1000)
    buyer.save()
    for _sign_in in range(2):
        assert Api().post("auth/login", {"username": buyer.username, "password": PASSWORD}).status_code == 200
        assert fresh(buyer).password.startswith("argon2$argon2id$v=19$m=19456,t=2,p=1$")
