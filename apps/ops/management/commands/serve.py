import os
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from http.client import HTTPConnection, HTTPException
from io import StringIO
from typing import Any

from django.conf import settings
from django.core.management import call_command
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import connection

from apps.accounts.models import User
from apps.core.demo_clock import DemoClock
from apps.core.operations.lanes import LANES
from apps.ops.upgrades import first_tables, guards, scripts
from config.home import PACKAGE_DIR

STOP_SECONDS = 15
# Two are left for other jobs while every lane of background operations is at work.
WORKER_THREADS = len(LANES) + 2


class Command(BaseCommand):
    help = "Migrate, load the demo on first start (DEMO=0 skips it), then run the web server, a worker and beat."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--host", default=os.environ.get("FENGCANG_HOST", "127.0.0.1"))
        parser.add_argument("--port", type=int, default=os.environ.get("PORT", "8000"))
        parser.add_argument("--workers", type=int, default=2, help="web server processes")

    def handle(self, *args: Any, host: str, port: int, workers: int, **options: Any) -> None:
        sys.stdout.reconfigure(line_buffering=True)  # type: ignore[union-attr]
        try:
            socket.create_server((host, port)).close()
        except (OSError, OverflowError) as error:
            raise CommandError(
                f"Cannot listen on {host}:{port} ({error}). Choose another with --port or PORT."
            ) from None
        for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            signal.signal(stop, signal.default_int_handler)
        processes: dict[str, subprocess.Popen[bytes]] = {}
        try:
            if os.geteuid() == 0:
                self.stdout.write("Running as root. Use an ordinary user for anything but a trial.")
            self.prepare_database()
            greeting = self.how_to_sign_in(f"http://{host}:{port}")
            connection.close()
            for name, arguments in self.programs(f"{host}:{port}", workers).items():
                # Out of the terminal's reach: a gunicorn worker that is told to stop twice at once can hang.
                program = [sys.executable, "-m", *arguments]
                processes[name] = subprocess.Popen(program, env=child_environment(), start_new_session=True)
            while not answers(host, port):
                self.watch(processes)
            self.stdout.write(greeting)
            while True:
                self.watch(processes)
        except KeyboardInterrupt:
            self.stdout.write("\nStopping...")
        finally:
            stop_all(list(processes.values()))

    def prepare_database(self) -> None:
        first_tables.make_if_new()
        pending = scripts.pending()
        if pending and guards.in_use() and not DemoClock.objects.exists():
            raise CommandError("This release changes the database. Run `fengcang backup`, then `fengcang upgrade`.")
        call_command("migrate", verbosity=1 if pending else 0, interactive=False)
        interrupted = DemoClock.objects.filter(complete=False).exists()
        if interrupted or (os.environ.get("DEMO") != "0" and not User.objects.exists()):
            call_command("demo")

    def programs(self, address: str, workers: int) -> dict[str, list[str]]:
        celery, quiet = ["celery", "--quiet", "--app", "config.celery"], ["--loglevel", "warning"]
        web = ["--bind", address, "--workers", str(workers), "--threads", "4", "--preload", "--no-control-socket"]
        return {
            "web server": ["gunicorn", "config.wsgi", *web, "--log-level", "warning"],
            "worker": [
                *celery,
                "worker",
                "--pool",
                "threads",
                "--concurrency",
                str(WORKER_THREADS),
                "--without-mingle",
                "--without-gossip",
                *quiet,
            ],
            "scheduler": [*celery, "beat", *quiet],
        }

    def how_to_sign_in(self, url: str) -> str:
        if DemoClock.objects.exists():
            call_command("demo", "--sign-in", stdout=(told := StringIO()))
            sign_in = told.getvalue().strip()
        elif admin := User.objects.filter(is_superuser=True).order_by("pk").first():
            sign_in = f"{admin.username} (forgotten password: fengcang changepassword {admin.username})"
        else:
            sign_in = f"no accounts yet. In another terminal run: {sys.argv[0]} bootstrap"
        return (
            f"\nFengcang is running. Ctrl-C stops it.\n  Data:     {settings.FENGCANG_HOME}\n"
            f"  API:      {url}/api/docs/\n  Shop:     {url}/shop/\n  Portal:   {url}/merchant/\n"
            f"  Admin:    {url}/admin/\n  Sign in:  {sign_in}\n\n"
        )

    def watch(self, processes: dict[str, subprocess.Popen[bytes]]) -> None:
        time.sleep(0.3)
        for name, process in processes.items():
            if process.poll() is not None:
                raise CommandError(f"The {name} stopped with exit code {process.returncode}.")


def child_environment() -> dict[str, str]:
    """The same code as this process, wherever it was started from."""
    paths = [str(PACKAGE_DIR.parent), *filter(None, [os.environ.get("PYTHONPATH")])]
    # `serve` says this itself, before the greeting; the worker would print it over the greeting.
    quiet = "ignore:You're running the worker with superuser privileges"
    return {"PYTHONWARNINGS": quiet, **os.environ, "PYTHONPATH": os.pathsep.join(paths)}


def answers(host: str, port: int) -> bool:
    client = HTTPConnection(host, port, timeout=5)
    try:
        client.request("GET", "/healthz")
        return bool(client.getresponse())
    except (OSError, HTTPException):
        return False
    finally:
        client.close()


def stop_all(processes: list[subprocess.Popen[bytes]]) -> None:
    for stop in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(stop, signal.SIG_IGN)
    for process in processes:
        process.terminate()
    for process in processes:
        with suppress(subprocess.TimeoutExpired):
            process.wait(STOP_SECONDS)
        # Safe: an unfinished job's transaction rolls back, and the job is run again.
        with suppress(ProcessLookupError):
            os.killpg(process.pid, signal.SIGKILL)
