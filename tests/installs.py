"""The product as a person runs it: its own processes, data folder and database."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
from contextlib import closing, contextmanager

import environ
from django.db import connection, connections
from django.db.utils import ConnectionHandler

from tests.copies import forget_what_was_read


class Install:
    def __init__(self, code, home, database_url):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.url, port = f"http://127.0.0.1:{probe.getsockname()[1]}", probe.getsockname()[1]
        self.home, self.database_url = home, database_url or f"sqlite:///{home}/db.sqlite3"
        own = {"PYTHONPATH": code, "FENGCANG_HOME": home, "PORT": port, "DATABASE_URL": database_url, "SECRET_KEY": ""}
        self.options = {
            "env": {**os.environ, "DJANGO_SETTINGS_MODULE": "config.settings", **{k: str(v) for k, v in own.items()}},
            "cwd": home,
            "text": True,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }

    def fengcang(self, *arguments):
        done = subprocess.run([sys.executable, "-m", "config.cli", *map(str, arguments)], **self.options)
        assert done.returncode == 0, done.stdout
        return done.stdout

    def shell(self, code):
        return self.fengcang("shell", "--no-imports", "--command", code).strip()

    @contextmanager
    def serving(self, **variables):
        """Gives what `serve` printed on its way up. Ends it as a terminal does on Ctrl-C."""
        self.options["env"].update(variables)
        server = subprocess.Popen([sys.executable, "-m", "config.cli", "serve"], start_new_session=True, **self.options)
        watchdog = threading.Timer(1500, os.killpg, [server.pid, signal.SIGTERM])
        watchdog.start()
        try:
            printed = ""
            while not re.search(r"Sign in:.*\n(.+\n)*\n", printed):
                line = server.stdout.readline()
                assert line, printed
                printed += line
            yield printed
        finally:
            watchdog.cancel()
            os.killpg(server.pid, signal.SIGINT)
            rest = server.communicate(timeout=90)[0]  # Returns only when every child has let go of the pipe.
        assert server.returncode == 0, rest


@contextmanager
def empty_database():
    """The address of a new database on the tests' server. For SQLite there is none: it lies in the data folder."""
    if connection.vendor != "mysql":
        yield ""
        return
    name, server = f"install_{os.getpid()}", os.environ["DATABASE_URL"]
    with closing(_connection_to(server)) as own, own.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
        try:
            yield re.sub(r"/[^/?]+(\?|$)", rf"/{name}\1", server)
        finally:
            cursor.execute(f"DROP DATABASE {name}")


@contextmanager
def as_default_database(url):
    """This thread's ORM and test client work on another process's database."""
    with closing(_connection_to(url)) as own:
        usual, connections["default"] = connections["default"], own
        forget_what_was_read()
        try:
            yield
        finally:
            connections["default"] = usual
            forget_what_was_read()


def _connection_to(url):
    options = {"transaction_mode": "IMMEDIATE", "timeout": 60} if url.startswith("sqlite") else {"charset": "utf8mb4"}
    return ConnectionHandler({"default": {**environ.Env.db_url_config(url), "OPTIONS": options}})["default"]
