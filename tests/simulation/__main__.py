"""The soak: many worlds, each on a fresh SQLite database. `--seed N --worlds 1` plays one of them again."""

import argparse
import gc
import multiprocessing
import os
import shutil
import sys
import time
import traceback
from collections import Counter
from functools import partial

import django
from django.conf import settings
from django.core.management import call_command
from django.db import connection

from tests.deep_calls import in_one_block


def say(text):
    sys.stdout.write(f"{text}\n")
    sys.stdout.flush()


def create_database():
    for name in ("DATABASE_URL", "REDIS_URL"):
        os.environ.pop(name, None)
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    settings.DEBUG = False
    settings.MIGRATION_MODULES = dict.fromkeys(app.label for app in django.apps.apps.get_app_configs())
    call_command("migrate", run_syncdb=True, verbosity=0, skip_checks=True)
    connection.close()


def play(seed, commands):
    """In a process of its own, so that no world inherits anything from another."""
    from tests.simulation.run import SimulationError, simulate

    database = shutil.copy(connection.settings_dict["NAME"], settings.FENGCANG_HOME / f"world-{seed}.sqlite3")
    connection.settings_dict["NAME"] = database
    try:
        world = in_one_block(simulate, seed, commands)
    except SimulationError as failure:
        return seed, [], Counter(), time.process_time(), (str(failure), traceback.format_exc())
    finally:
        connection.close()
        os.remove(database)
    return seed, world.history, world.mishaps, time.process_time(), None


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.simulation", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first world; the others count up from it")
    parser.add_argument("--worlds", type=int, default=50)
    parser.add_argument("--commands", type=int, default=2000, help="in each world")
    parser.add_argument("--processes", type=int, default=2)
    options = parser.parse_args()
    create_database()
    from tests.simulation.run import report

    # Collecting garbage less often saves time, and what is loaded by now is none.
    gc.freeze()
    gc.set_threshold(50_000)
    history, mishaps, seconds, failures = [], Counter(), 0, []
    seeds = range(options.seed, options.seed + options.worlds)
    with multiprocessing.get_context("fork").Pool(options.processes, maxtasksperchild=1) as pool:
        results = pool.imap_unordered(partial(play, commands=options.commands), seeds)
        for done, (seed, sent, counted, spent, failure) in enumerate(results, 1):
            history, mishaps, seconds = history + sent, mishaps + counted, seconds + spent
            failures += failure[:1] if failure else []
            verdict = f"FAILED\n{failure[1]}" if failure else f"{len(sent)} commands passed"
            say(f"[{done}/{options.worlds}] seed {seed}, {spent:.0f} CPU s: {verdict}")
    say(report(history, mishaps))
    say(f"{len(history)} commands passed in {seconds / 60:.1f} CPU minutes; {len(failures)} worlds failed")
    for failure in failures:
        say(failure)
    return bool(failures)


if __name__ == "__main__":
    sys.exit(main())
