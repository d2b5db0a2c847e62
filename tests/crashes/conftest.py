import pytest
from django.db import connection

from tests.crashes import processes
from tests.crashes.business import Business
from tests.crashes.stack import Stack
from tests.helpers import skip_unless

# The suite's own database says only which kind to crash. The one that is crashed is always made here.
EMBEDDED = connection.vendor == "sqlite"
collect_ignore = [] if EMBEDDED else ["test_embedded.py"]


@pytest.fixture(scope="module")
def stack(tmp_path_factory, django_db_blocker):
    missing = processes.missing(*(() if EMBEDDED else ("mariadbd", "mariadb-install-db", "redis-server")))
    skip_unless(not missing, f"needs {', '.join(missing)} on the PATH")
    with django_db_blocker.unblock(), Stack(tmp_path_factory.mktemp("crash"), embedded=EMBEDDED).installed() as stack:
        yield stack


@pytest.fixture(scope="module")
def prepared(request, stack):
    return Business(stack, request.module.SETTLEMENTS)


@pytest.fixture
def business(request, stack, prepared):
    """With every process up and at work."""
    assert not stack.spoilt, "An earlier test of this module failed, and left the processes in an unknown state."
    failures, stack.spoilt = request.session.testsfailed, True
    stack.await_pulses()
    yield prepared
    stack.spoilt = request.session.testsfailed > failures
    for process in (*stack.servers, *stack.programs):  # Shown only if the test failed.
        print(f"--- {process.log}\n{process.log.read_text()[-3000:]}")  # noqa: T201
