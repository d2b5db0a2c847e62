"""These tests loop over the registries on one demo database, so new commands and pages are covered unasked."""

import pytest


@pytest.fixture(scope="package")
def repeats(the_demo, django_db_blocker):
    with django_db_blocker.unblock(), the_demo() as played:
        yield played


@pytest.fixture(autouse=True)
def on_the_demo(repeats, db):
    pass
