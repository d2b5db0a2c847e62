"""The test database has the journals' triggers too, with one addition: a test can step past them.

Dropping one instead would commit the test's transaction on MariaDB.
"""

from contextlib import contextmanager

from django.db import connection

from apps.core.history import triggers

PASS = "tests_unguarded"


def make_liftable():
    """For the next database that gets its triggers. Later ones, such as an install's, get them as released."""
    condition, install = triggers.Trigger.condition, triggers.install

    def install_liftable():
        triggers.Trigger.condition = lambda self: f"({condition(self)}) AND NOT EXISTS (SELECT 1 FROM {PASS})"
        try:
            with connection.cursor() as cursor:
                cursor.execute(f"CREATE TABLE IF NOT EXISTS {PASS} (id integer)")
            install()
        finally:
            triggers.Trigger.condition, triggers.install = condition, install

    triggers.install = install_liftable


@contextmanager
def unguarded():
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {PASS} VALUES (1)")
        try:
            yield
        finally:
            if not connection.needs_rollback:
                cursor.execute(f"DELETE FROM {PASS}")
