import gc
from functools import lru_cache, partial

import pytest
from _pytest import runner
from django.core.cache import cache
from django.db import connection
from django.db.backends.sqlite3.base import SQLiteCursorWrapper
from django.test import TransactionTestCase
from django.utils import translation

from apps.cloud.purchases.offers import forget_offers
from apps.core import clock
from apps.core.api.counting import forget_counts
from apps.core.api.crowds import forget_visits
from apps.core.outside import forget_outages
from apps.core.switches.state import forget_switches
from apps.ops.health.writing import forget_probe
from tests import checks, copies, guards, lanes, worlds
from tests.deep_calls import in_one_block
from tests.demo import playing
from tests.helpers import Time, chromium_path, skip_unless
from tests.payments.fixtures import loopback  # noqa: F401

NARROWING_OPTIONS = ("keyword", "markexpr", "ignore", "deselect", "lf", "collectonly")


def pytest_addoption(parser):
    parser.addoption(
        "--lane", choices=lanes.LANES, help="default: `apps`, or all but `soak` of the paths that are named"
    )


def pytest_configure(config):
    if config.args_source != config.ArgsSource.TESTPATHS:
        return
    config.option.lane = config.option.lane or "apps"
    is_partial = any(config.getoption(name, None) for name in NARROWING_OPTIONS) or hasattr(config, "workerinput")
    if config.option.lane == "apps" and not is_partial:
        config.pluginmanager.register(checks.EveryCheckTrips())


def pytest_ignore_collect(collection_path, config):
    """Importing the browser's and the fuzzer's libraries takes seconds."""
    return (config.option.lane == "apps" and f"{collection_path.name}/" in lanes.SYSTEM) or None


def pytest_collection_modifyitems(config, items):
    lane = config.option.lane
    # The apps' lane is the same tests on any database.
    vendor = "sqlite" if lane == "apps" else connection.vendor

    def is_wanted(item):
        marks = {mark.name for mark in item.iter_markers()}
        return lanes.lane_of(item.nodeid.removeprefix("tests/"), marks, vendor) == lane if lane else "soak" not in marks

    config.hook.pytest_deselected(items=[item for item in items if not is_wanted(item)])
    items[:] = filter(is_wanted, items)


def pytest_collection_finish():
    # Or every full collection walks the thousands of collected tests again.
    gc.freeze()
    gc.set_threshold(100_000)
    # The same statements come again and again, and rewriting their placeholders takes a fiftieth of the run.
    rewrite = lru_cache(20_000)(partial(SQLiteCursorWrapper.convert_query, None))
    SQLiteCursorWrapper.convert_query = staticmethod(rewrite)


def pytest_runtest_protocol(item, nextitem):
    return in_one_block(runner.pytest_runtest_protocol, item, nextitem)


def pytest_runtest_setup(item):
    if item.get_closest_marker("mariadb"):
        skip_unless(connection.vendor == "mysql", "needs MariaDB: run it under `deploy/with-services`")
    if item.get_closest_marker("browser"):
        skip_unless(chromium_path(), "needs Chromium on the PATH, or its path in CHROMIUM")


@pytest.fixture(scope="session")
def django_db_modify_db_settings(django_db_modify_db_settings):
    guards.make_liftable()


@pytest.fixture(scope="session")
def django_db_setup(django_db_setup, django_db_blocker):
    with django_db_blocker.unblock():
        worlds.EMPTY.update(copies.take())
    with pytest.MonkeyPatch.context() as patch:
        # After a test that commits, Django would empty every table and make every permission and role again.
        patch.setattr(TransactionTestCase, "_fixture_teardown", lambda case: worlds.clear())
        yield


@pytest.fixture(autouse=True)
def clean_slate(request):
    cache.clear()
    clock.forget_offset()
    forget_switches()
    forget_outages()
    forget_probe()
    forget_visits()
    forget_counts()
    forget_offers()
    checks.tripped.clear()
    if {"settings", "live_server"} & set(request.fixturenames):
        worlds.note_patch()
    with translation.override("en"):
        yield
    request.node.user_properties.append(("tripped", sorted(checks.tripped)))
    worlds.end_test()


@pytest.fixture
def monkeypatch():
    with worlds.NotedPatch.context() as patch:
        yield patch


@pytest.fixture
def time(db):
    """Business time, which the test moves. Every thread sees it."""
    return Time()


@pytest.fixture(params=[False, pytest.param(True, marks=pytest.mark.soak)], ids=["short", "exhaustive"])
def exhaustive(request):
    """For a sweep that has a short form, and a whole one for `make soak`."""
    return request.param


@pytest.fixture(scope="session")
def the_demo(django_db_setup, tmp_path_factory, worker_id):
    """The database holds the demo within `with the_demo()`. It is played once in a run."""
    own = tmp_path_factory.getbasetemp()
    return partial(worlds.shared, (own if worker_id == "master" else own.parent) / "demo", playing.play)
