"""The packaged product, away from the checkout, with real migrations and its real processes."""

import os
import re
import signal
import socket
import subprocess
import sys
import threading
import time
import zipfile
from contextlib import contextmanager
from pathlib import Path

import pytest
import requests
from django.db import connection
from hatchling.builders.wheel import WheelBuilder

pytestmark = pytest.mark.process
ROOT = Path(__file__).parent.parent


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    folder = tmp_path_factory.mktemp("installed")
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(folder), versions=["standard"])
    zipfile.ZipFile(wheel).extractall(folder)
    return folder


class Install:
    def __init__(self, code, home, database_url):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            self.url, port = f"http://127.0.0.1:{probe.getsockname()[1]}", probe.getsockname()[1]
        own = {"PYTHONPATH": code, "FENGCANG_HOME": home, "PORT": port, "DATABASE_URL": database_url}
        self.options = {
            "env": {**os.environ, "DJANGO_SETTINGS_MODULE": "config.settings", **{k: str(v) for k, v in own.items()}},
            "cwd": home,
            "text": True,
            "stdout": subprocess.PIPE,
            "stderr": subprocess.STDOUT,
        }

    def fengcang(self, *arguments):
        done = subprocess.run([sys.executable, "-m", "config.cli", *arguments], **self.options)
        assert done.returncode == 0, done.stdout
        return done.stdout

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
    if connection.vendor != "mysql":
        yield ""
        return
    name = f"{connection.settings_dict['NAME']}_install"
    with connection.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE `{name}` CHARACTER SET utf8mb4")
    try:
        yield re.sub(r"/[^/?]+(\?|$)", rf"/{name}\1", os.environ["DATABASE_URL"])
    finally:
        with connection.cursor() as cursor:
            cursor.execute(f"DROP DATABASE `{name}`")


@pytest.fixture
def install(installed, tmp_path, transactional_db):
    with empty_database() as url:
        yield Install(installed, tmp_path, url)


def shell(install, code):
    return install.fengcang("shell", "--no-imports", "--command", code).strip()


def test_an_empty_install_migrates_serves_and_its_worker_runs_jobs(install):
    assert "Verified and recorded" in install.fengcang("upgrade")
    with install.serving(DEMO="0") as printed:
        assert f"{install.url}/admin/" in printed
        assert "bootstrap" in printed
        password = re.search(r"admin: (\S+)", install.fengcang("bootstrap"))[1]
        assert requests.post(f"{install.url}/api/v1/auth/login", json={"username": "admin", "password": password}).ok
        assert "丰仓" in requests.get(f"{install.url}/admin/login/").text
        assert requests.get(f"{install.url}/static/fengcang/admin.css").ok

        setup = "from apps.core.commands import *; from apps.core.models import *\n"
        shell(install, setup + "transact(Context(), lambda ctx: ctx.emit('ping', Platform.load()))")
        for _attempt in range(60):
            if (status := shell(install, setup + "print(OutboxEvent.objects.get().status)")) == "delivered":
                break
            time.sleep(1)
        assert status == "delivered"
    assert "No changes detected" in install.fengcang("makemigrations", "--check", "--dry-run")
    assert shell(install, "import apps; print(apps.__file__)").startswith(install.options["env"]["PYTHONPATH"])


def test_the_first_start_loads_the_demo_and_every_start_says_how_to_sign_in(install):
    install.options["env"].pop("DEMO_PASSWORD", None)
    passwords = []
    for _start in range(2):
        with install.serving(DEMO="1") as printed:
            passwords.append(re.findall(r"Password: (\S+)", printed)[-1])
            sign_in = {"username": "buyer", "password": passwords[-1]}
            assert requests.post(f"{install.url}/api/v1/auth/login", json=sign_in).ok
    assert passwords[0] == passwords[1]
    assert "checks passed" in install.fengcang("verify")
