import pytest

from apps.overseas.inventory import ledger
from tests.overseas.site import Site
from tests.worlds import built_once


@pytest.fixture
@built_once
def site(db):
    return Site("D111", "D112")


@pytest.fixture
def stock_is_down(monkeypatch):
    """The stock's side of every move fails, until the test calls what this gives."""
    working = ledger.relocate

    def fail(*args):
        raise ConnectionError("the stock database went away")

    monkeypatch.setattr(ledger, "relocate", fail)
    return lambda: monkeypatch.setattr(ledger, "relocate", working)
