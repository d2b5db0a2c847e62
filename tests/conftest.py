import gc
import os
import shutil

import pytest
from django.core.cache import cache
from django.db import connection
from django.utils import translation

from apps.core import clock
from apps.core.switches.state import forget_switches
from tests.support import Time, skip_unless


def chromium_path():
    return os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chromium-browser")


def pytest_collection_finish():
    # Or every full collection walks the thousands of collected tests again.
    gc.freeze()


def pytest_runtest_setup(item):
    if item.get_closest_marker("mariadb"):
        skip_unless(connection.vendor == "mysql", "needs MariaDB: run `deploy/with-services make test`")
    if item.get_closest_marker("browser"):
        skip_unless(chromium_path(), "needs Chromium on the PATH, or its path in CHROMIUM")


@pytest.fixture(autouse=True)
def clean_slate():
    cache.clear()
    clock.forget_offset()
    forget_switches()
    with translation.override("en"):
        yield


@pytest.fixture
def time(db):
    """Business time, which the test moves. Every thread sees it."""
    return Time()
