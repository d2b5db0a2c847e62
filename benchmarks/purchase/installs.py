"""A release of Fengcang with a database of its own, run by the command lines of its own systemd units."""

import json
import os
import re
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path

from django.db import connection

from apps.cloud.purchases.models import Holding
from apps.core.background.models import OutboxEvent
from benchmarks.load.ours import database_url

ROOT = Path(__file__).parents[2]
FIRST_RELEASE = "8ab90eb"
UNITS = ("fengcang-web", "fengcang-worker@", "fengcang-worker@", "fengcang-beat")


@contextmanager
def running(command, **options):
    with subprocess.Popen(command, start_new_session=True, **options) as process:
        try:
            yield process
        finally:
            os.killpg(process.pid, signal.SIGKILL)


class Install:
    def __init__(self, source, python, database, environment):
        self.source, self.python, self.database, self.environment = source, python, database, environment
        self.processes = []

    def stage(self, *arguments):
        command = [self.python, "-P", Path(__file__).with_name("stage.py"), *map(str, arguments)]
        return json.loads(subprocess.check_output(command, env={**self.environment, "LOG_LEVEL": "WARNING"}))

    def verify(self):
        """What it found, if anything."""
        command = [self.python, self.source / "manage.py", "verify"]
        done = subprocess.run(command, env=self.environment, capture_output=True, text=True, check=False)
        return done.returncode and done.stdout + done.stderr

    def commands(self, listener):
        for number, unit in enumerate(UNITS):
            text = (self.source / "deploy/systemd" / f"{unit}.service").read_text()
            line = re.search("ExecStart=/opt/fengcang/bin/(.*)", text)[1]
            line = line.replace("${WEB_ADDRESS}", f"fd://{listener.fileno()}").replace("%i@%H", f"worker{number}")
            yield [self.python, "-m", *shlex.split(line)]

    @contextmanager
    def awake(self):
        """Otherwise its processes are stopped, so that its idle jobs take nothing from another shop's turn."""
        self.tell(signal.SIGCONT)
        try:
            time.sleep(4)  # Beat starts every job that fell due meanwhile.
            yield
        finally:
            self.tell(signal.SIGSTOP)

    def tell(self, what):
        for process in self.processes:
            os.killpg(process.pid, what)

    def count(self, model, condition="TRUE"):
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT COUNT(*) FROM {self.database}.{model._meta.db_table} WHERE {condition}")
            return cursor.fetchone()[0]

    def purchases(self):
        """A holding is the last row that a whole purchase writes."""
        return self.count(Holding)

    def finish(self):
        while self.count(OutboxEvent, f"status IN ('{OutboxEvent.Status.PENDING}', '{OutboxEvent.Status.DELIVERING}')"):
            time.sleep(0.1)


@contextmanager
def installed(name, source, python, redis_database):
    database = f"{connection.settings_dict['NAME']}_{name}"
    example = (source / "deploy/systemd/fengcang.env.example").read_text()
    with ExitStack() as stack:
        home = stack.enter_context(tempfile.TemporaryDirectory())
        environment = {
            **os.environ,
            **dict(re.findall(r"^(PRODUCTION|WEB_CONCURRENCY)=(.*)", example, re.MULTILINE)),
            "FENGCANG_HOME": home,
            "PYTHONPATH": str(source),
            "PUBLIC_URL": "https://shop.example",
            "ALLOWED_HOSTS": "127.0.0.1,testserver",
            "SECRET_KEY": "a throwaway shop on loopback, " * 2,
            "DATABASE_URL": database_url(database),
            "REDIS_URL": f"{os.environ['REDIS_URL'].rpartition('/')[0]}/{redis_database}",
        }
        connection.cursor().execute(f"CREATE DATABASE {database}")
        stack.callback(lambda: connection.cursor().execute(f"DROP DATABASE {database}"))
        install = Install(source, python, database, environment)
        install.ids = install.stage("create")
        listener = stack.enter_context(socket.create_server(("127.0.0.1", 0), backlog=2048))
        install.port = listener.getsockname()[1]
        log = stack.enter_context(Path(home, "log").open("w"))
        options = {"env": environment, "cwd": home, "stdout": log, "stderr": log, "pass_fds": [listener.fileno()]}
        install.processes = [stack.enter_context(running(command, **options)) for command in install.commands(listener)]
        yield install


def this_release():
    return installed("now", ROOT, sys.executable, 1)


def first_release():
    """Its code comes from this repository's history, and its packages are those that it pinned."""
    source = Path(sys.prefix, "first-release")
    python = source / ".venv/bin/python"
    if not (source / "ready").exists():
        source.mkdir(exist_ok=True)
        archive = subprocess.check_output(["git", "archive", FIRST_RELEASE], cwd=ROOT)
        subprocess.run(["tar", "-x"], input=archive, cwd=source, check=True)
        subprocess.run([sys.executable, "-m", "venv", source / ".venv"], check=True)
        wanted = ["--constraint", "requirements.txt", "--editable", ".[mysql]", "factory-boy", "pytest"]
        subprocess.run([python, "-m", "pip", "install", "--quiet", *wanted], cwd=source, check=True)
        (source / "ready").touch()
    return installed("first", source, python, 2)
