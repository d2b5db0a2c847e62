"""Runs the django-oscar shop of `oscar_shop/` in an environment and a database of its own."""

import json
import os
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

from django.db import connection

from benchmarks.load.driver import gunicorn
from benchmarks.load.ours import database_url

FOLDER = Path(__file__).parent / "oscar_shop"
VENV = Path(sys.prefix) / "oscar"
PYTHON = VENV / "bin" / "python"


class Shop:
    def __init__(self, port, environment):
        self.port, self.environment = port, environment

    def open_sale(self, units, buyers):
        return json.loads(manage(self.environment, "open", units, buyers))

    def buyers(self, count):
        return json.loads(manage(self.environment, "buyers", count))

    def units_sold(self):
        return int(manage(self.environment, "sold"))


def manage(environment, *arguments):
    return subprocess.check_output([PYTHON, "-Wignore", FOLDER / "manage.py", *map(str, arguments)], env=environment)


@contextmanager
def shop(settings="settings", **server):
    if not VENV.exists():
        subprocess.run([sys.executable, "-m", "venv", VENV], check=True)
    install = ["install", "--quiet", "--disable-pip-version-check", "--requirement", FOLDER / "requirements.txt"]
    subprocess.run([PYTHON, "-m", "pip", *install], check=True)
    name = f"{connection.settings_dict['NAME']}_oscar"
    own = {"DATABASE_URL": database_url(name), "DJANGO_SETTINGS_MODULE": settings, "PYTHONPATH": str(FOLDER)}
    environment = {**os.environ, **own}
    connection.cursor().execute(f"CREATE DATABASE {name}")
    try:
        manage(environment, "create")
        with gunicorn(PYTHON, "django.core.wsgi:get_wsgi_application()", environment, **server) as port:
            yield Shop(port, environment)
    finally:
        connection.cursor().execute(f"DROP DATABASE {name}")
