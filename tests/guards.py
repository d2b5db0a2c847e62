"""The test database has the journals' triggers too, with one addition: a test can step past them.

Dropping one instead would commit the test's transaction on MariaDB.
"""

from contextlib import contextmanager
from unittest.mock import patch

from django.db import connection

from apps.core.history import triggers

PASS = "tests_unguarded"
UNLESS_LIFTED = f"NOT EXISTS (SELECT 1 FROM {PASS})"


def make_liftable():
    """For the next database that gets its triggers. Others, such as an install's, get them as released."""
    condition, install, made = triggers.Trigger.condition, triggers.install, []

    def install_liftable():
        if not made:
            made.append(connection.cursor().execute(f"CREATE TABLE IF NOT EXISTS {PASS} (id integer)"))
        if PASS not in connection.introspection.table_names():
            return install()
        with patch.object(triggers.Trigger, "condition", lambda self: f"({condition(self)}) AND {UNLESS_LIFTED}"):
            return install()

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
