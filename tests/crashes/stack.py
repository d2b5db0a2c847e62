"""The whole product as separate processes, on a database of its own that the test's ORM reads too."""

import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager, suppress
from datetime import timedelta
from http.client import HTTPConnection
from pathlib import Path

from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.db import OperationalError, connection
from django.test import override_settings
from django.utils import timezone

from apps.core.models import JobRun
from apps.ops.management.commands.serve import Command as Serve
from tests.crashes import processes
from tests.crashes.instruments import TALLY, traps
from tests.crashes.processes import PATIENCE_SECONDS, Port, Process, wait_until
from tests.installs import as_default_database

ROOT = Path(__file__).parents[2]


class Stack:
    def __init__(self, folder, *, embedded):
        """`embedded` is what `serve` runs by default: SQLite, folders for a broker, one worker and one beat."""
        self.folder, self.signals, port = folder, folder / "signals", Port()
        self.signals.mkdir()
        self.url = f"http://{port}"
        self.servers = [] if embedded else [processes.mariadb(folder), processes.redis(folder)]
        # Nothing is inherited, so that no setting can point these processes at a real service.
        self.environment = {
            "DJANGO_SETTINGS_MODULE": "tests.crashes.settings",
            "PYTHONPATH": str(ROOT),
            "FENGCANG_HOME": str(folder),
            "SECRET_KEY": settings.SECRET_KEY,
            "VERIFY_NIGHTLY": "false",
            "API_RATE": "100000/min",
            "CRASH_SIGNALS": str(self.signals),
        }
        if not embedded:
            self.database, self.redis = self.servers
            self.environment["DATABASE_URL"] = f"mysql://root@{self.database.port}/fengcang"
            self.environment["REDIS_URL"] = f"redis://{self.redis.port}/0"
        programs, numbers = Serve().programs(str(port), workers=2), [1] if embedded else [1, 2]
        self.web = self._program("web", programs["web server"], port)
        self.workers = [self._program(f"worker{n}", programs["worker"]) for n in numbers]
        self.beats = [self._program(f"beat{n}", programs["scheduler"]) for n in numbers]
        self.programs = [*self.beats, *self.workers, self.web]
        self.exits, self.spoilt = [], False

    def _program(self, name, arguments, port=None):
        environment = {**self.environment, "CRASH_PROCESS": name}
        return Process(name, [sys.executable, "-m", *arguments], self.folder, environment, port)

    @contextmanager
    def installed(self):
        """Starts the servers and makes the tables. In the end it kills whatever was started."""
        with ExitStack() as cleanup:
            for process in (*self.servers, *self.programs):
                cleanup.callback(process.kill)
            for server in self.servers:
                server.start()
            url = self.environment.get("DATABASE_URL", f"sqlite:///{self.folder}/db.sqlite3")
            cleanup.enter_context(as_default_database(url))
            self.reconnect()
            with override_settings(MIGRATION_MODULES=dict.fromkeys(app.label for app in apps.get_app_configs())):
                call_command("migrate", run_syncdb=True, verbosity=0)
            with connection.cursor() as cursor:
                cursor.execute(f"CREATE TABLE {TALLY} (event_type VARCHAR(64), aggregate_id BIGINT)")
            yield self

    def reconnect(self):
        def connects():
            with suppress(OperationalError):
                connection.ensure_connection()
                return True

        connection.close()
        wait_until(connects, "the database")

    def supervise(self):
        """Starts the programs that are not running, as a supervisor would."""
        for program in self.programs:
            self.exits += [program.name] if program.exited else []
            if not program.running:
                program.kill()
                program.start()

    def await_pulses(self):
        """Until each beat has sent a message and each worker has done a task, so that none hides behind its twin."""
        pulses = [self.signals / f"{program.name}.pulse" for program in (*self.beats, *self.workers)]
        for pulse in pulses:
            pulse.unlink(missing_ok=True)
        for pulse in pulses:
            wait_until(lambda pulse=pulse: self.supervise() or pulse.exists(), pulse.name)

    def health(self):
        with closing(HTTPConnection(str(self.web.port), timeout=PATIENCE_SECONDS)) as client:
            client.request("GET", "/healthz")
            return client.getresponse().status

    def verify(self):
        environment = {**self.environment, "DJANGO_SETTINGS_MODULE": "config.settings"}
        command = [sys.executable, "-m", "config.cli", "verify"]
        done = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=PATIENCE_SECONDS)
        assert done.returncode == 0, done.stdout + done.stderr

    def arm(self, trap):
        (self.signals / traps()[trap].name).touch()

    def holder(self, trap):
        """The process that the trap caught. It stands still in that place until `release`."""
        [held] = wait_until(lambda: list(self.signals.glob(f"{trap}@*")), f"a {trap} to be caught")
        return next(program for program in self.programs if held.name.endswith(f"@{program.name}"))

    def catch(self, *names):
        """One after the other, because a thread that is held in a transaction keeps its locks."""
        for trap in names:
            self.arm(trap)
            self.holder(trap)

    def release(self):
        for trap in traps():
            for signal in self.signals.glob(f"{trap}*"):
                signal.unlink(missing_ok=True)


def end_leases():
    """As if five minutes had passed. Living holders lose theirs too, which must do no harm."""
    # Runs last, so that whoever takes one over finds its event or operation free.
    for model in sorted(apps.get_models(), key=lambda model: model is JobRun):
        if hasattr(model, "lease_until"):
            leased = model._base_manager.exclude(lease_until=None)
            for pk in list(leased.values_list("pk", flat=True)):
                leased.filter(pk=pk).update(lease_until=timezone.now() - timedelta(seconds=1))
