"""`make bench` runs every module of this package that has a `run()`; `make bench ARGS=name` runs one."""

import os
import pkgutil
import sys
import tempfile
from importlib import import_module
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connection


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(DJANGO_SETTINGS_MODULE="config.settings", FENGCANG_HOME=home, ALLOWED_HOSTS="testserver")
        # Nights pass in the benchmarks, and their copied rows would not bear a check.
        os.environ["VERIFY_NIGHTLY"] = "0"
        django.setup()
        if connection.vendor != "mysql":
            sys.exit("The benchmarks need MariaDB. Run them with `make bench`.")
        # A database of its own, so that DATABASE_URL's data is never touched.
        original = connection.settings_dict["NAME"]
        connection.settings_dict["TEST"]["MIGRATE"] = False
        connection.creation.create_test_db(verbosity=0, autoclobber=True, serialize=False)
        try:
            misses = run_all(sys.argv[1:])
        finally:
            connection.creation.destroy_test_db(original, verbosity=0)
    sys.exit(f"Missed: {'; '.join(misses)}" if misses else 0)


def run_all(wanted: list[str]) -> list[str]:
    """A `run()` yields what it measured: (what, figure, whether it meets its target)."""
    misses = []
    names = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name != "__main__"]
    for name in wanted or names:
        if run := getattr(import_module(f"benchmarks.{name}"), "run", None):
            print(f"\n{name}", flush=True)
            for what, figure, met in run():
                print(f"  {'ok  ' if met else 'MISS'} {what}: {figure}", flush=True)
                misses += [] if met else [what]
            call_command("flush", interactive=False, verbosity=0)
    return misses


if __name__ == "__main__":
    main()
