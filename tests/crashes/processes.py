"""Servers and programs that a test starts on loopback, kills and starts again."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import time
from contextlib import suppress

PATH = f"{os.environ['PATH']}:/usr/sbin"
# Only a failing test waits this long. It outlasts a lease, in case one was being committed as its holder died.
PATIENCE_SECONDS = 420


def missing(*programs):
    return [program for program in ("setpriv", *programs) if not shutil.which(program, path=PATH)]


def wait_until(condition, what):
    """Gives what `condition` gave. `what` may be a function, which describes the state of things at the end."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Gave up waiting for {what() if callable(what) else what}"
        time.sleep(0.1)
    return result


class Port:
    """Stays bound without listening, so that no stranger gets the number while its server is down."""

    def __init__(self):
        self._holder = socket.socket()
        self._holder.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        self._holder.bind(("127.0.0.1", 0))
        self.number = self._holder.getsockname()[1]

    def __str__(self):
        return f"127.0.0.1:{self.number}"

    def answers(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.number)) == 0


class Process:
    """A program in a process group of its own. Its output goes to `<name>.log` in `folder`."""

    def __init__(self, name, command, folder, environment=None, port=None):
        self.name, self.command, self.port = name, command, port
        self.log = folder / f"{name}.log"
        self.options = {"cwd": folder, "env": {"PATH": PATH, **(environment or {})}, "start_new_session": True}
        self._child = None

    @property
    def running(self):
        return self._child is not None and self._child.poll() is None

    @property
    def exited(self):
        """By itself, not by `kill`."""
        return self._child is not None and not self.running

    def start(self):
        with self.log.open("ab") as log:
            # It ends with the test, even if the test is killed.
            command = ["setpriv", "--pdeathsig", "KILL", *map(str, self.command)]
            self._child = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, **self.options)
        if self.port:
            wait_until(lambda: self.port.answers() or not self.running, f"{self.name} to listen")
            assert self.running, self.log.read_text()

    def kill(self):
        """SIGKILL, to it and to its children."""
        if self._child is None:
            return
        with suppress(ProcessLookupError):
            os.killpg(self._child.pid, signal.SIGKILL)
        self._child.wait()
        self._child = None
        if self.port:
            wait_until(lambda: not self.port.answers(), f"{self.name} to let go of its port")


def mariadb(folder):
    """An empty server with the database `fengcang`. It syncs its log at every commit."""
    port = Port()
    place = ["--no-defaults", f"--user={getpass.getuser()}", f"--datadir={folder}/data", f"--tmpdir={folder}"]
    install = ["mariadb-install-db", *place, "--auth-root-authentication-method=normal", "--skip-test-db"]
    subprocess.run(install, env={"PATH": PATH}, check=True, capture_output=True, timeout=PATIENCE_SECONDS)
    (folder / "init.sql").write_text("CREATE DATABASE IF NOT EXISTS fengcang CHARACTER SET utf8mb4;\n")
    options = [f"--socket={folder}/socket", f"--init-file={folder}/init.sql", "--innodb-flush-log-at-trx-commit=1"]
    address = ["--bind-address=127.0.0.1", f"--port={port.number}"]
    return Process("database", ["mariadbd", *place, *options, *address], folder, port=port)


def redis(folder):
    """It saves nothing, so a kill loses every message and counter."""
    port = Port()
    return Process(
        "redis", ["redis-server", "--bind", "127.0.0.1", "--port", port.number, "--save", ""], folder, port=port
    )
