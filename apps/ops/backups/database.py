"""Copies the database as of one moment, beside traffic, with the database's own tools."""

import os
import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path
from typing import Any

from django.core.management.base import CommandError
from django.db import connection

database: Any = connection


def file_name() -> str:
    return "database.sqlite3" if connection.vendor == "sqlite" else "database.sql"


def dump(path: Path) -> None:
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(path)) as copy:
            database.connection.backup(copy)
            copy.execute("PRAGMA journal_mode=DELETE")  # One file, which opening does not change.
        return
    program = "mariadb-dump" if database.mysql_is_mariadb else "mysqldump"
    # Debian gives MariaDB's tool this name too. It writes generated columns, which MySQL then refuses to restore.
    if program == "mysqldump" and b"MariaDB" in _run(program, "--version", stdout=subprocess.PIPE):
        raise CommandError("This mysqldump is MariaDB's, and MySQL could not restore its dump. Install MySQL's own.")
    with path.open("wb") as file:
        # A trigger names its creator, who may not exist where it is restored. `restore` creates them anew.
        _run(program, "--single-transaction", "--no-tablespaces", "--hex-blob", "--skip-triggers", stdout=file)


def load(path: Path) -> None:
    if connection.vendor == "sqlite":
        connection.ensure_connection()
        with closing(sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True)) as copy:
            copy.backup(database.connection)
        return
    with path.open("rb") as file:
        _run("mariadb" if database.mysql_is_mariadb else "mysql", stdin=file)


def _run(program: str, *options: str, **streams: Any) -> bytes:
    """Django builds the connection's arguments, and keeps the password off the command line."""
    (_client, *arguments), variables = database.client.settings_to_cmd_args_env(connection.settings_dict, [])
    try:
        done = subprocess.run(
            [program, *options, *arguments], env={**os.environ, **(variables or {})}, stderr=subprocess.PIPE, **streams
        )
    except FileNotFoundError:
        raise CommandError(f"{program} is not installed. It comes with the database's client programs.") from None
    if done.returncode:
        raise CommandError(f"{program} failed: {done.stderr.decode(errors='replace').strip()}")
    return done.stdout or b""
