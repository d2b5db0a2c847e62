"""Whether the database can take a write. A full disk still serves reads, and often rewrites a row in place too."""

import shutil
import socket
import sys
import threading
from contextlib import suppress
from functools import lru_cache
from pathlib import Path
from time import monotonic
from typing import Any

from django.core.cache import cache
from django.db import DatabaseError, connection
from django.utils import timezone

from apps.ops.models import WriteProbe

MIN_FREE_BYTES = 32 * 1024 * 1024
FULL, UNWRITABLE = "database disk full", "database cannot write"
# MySQL's codes for a file that cannot be written, a full disk, an engine's error and a full table; then SQLite's.
NO_ROOM = (3, 1021, 1030, 1114, "database or disk is full", "disk I/O error")
NO_ROOM_KEY = "database-had-no-room"
NO_ROOM_SECONDS = 60
PROBE_SECONDS = 3
_probing = threading.Lock()


def fault() -> str:
    """Empty if there is none."""
    if cache.get(NO_ROOM_KEY) or _disk_is_full():
        return FULL
    # With its binary log's disk full, MySQL lets a write wait for ever. Only one thread is risked on that.
    if not _probing.acquire(timeout=PROBE_SECONDS):
        return UNWRITABLE
    try:
        return _probe(int(monotonic()))
    finally:
        _probing.release()


def note_failed_request(**signal: Any) -> None:
    """The only sign of a full disk on another machine."""
    if _means_no_room(sys.exception()):
        cache.set(NO_ROOM_KEY, True, NO_ROOM_SECONDS)


def _means_no_room(error: BaseException | None) -> bool:
    return isinstance(error, DatabaseError) and any(code in NO_ROOM for code in error.args[:1])


def _disk_is_full() -> bool:
    if connection.vendor == "sqlite":
        folder = Path(connection.settings_dict["NAME"]).parent
    else:
        with connection.cursor() as cursor:
            cursor.execute("SELECT @@hostname, @@datadir")
            host, folder = cursor.fetchone()
        if host != socket.gethostname():
            return False
    with suppress(OSError):
        return shutil.disk_usage(folder).free < MIN_FREE_BYTES
    return False


@lru_cache(maxsize=1)
def _probe(second: int) -> str:
    """Once a second, since anyone may ask."""
    try:
        _write_without_queueing()
    except DatabaseError as error:
        if error.args[:1] != ("database is locked",):  # Someone else is writing, then.
            return FULL if _means_no_room(error) else UNWRITABLE
    return ""


forget_probe = _probe.cache_clear


def _write_without_queueing() -> None:
    """SQLite has one writer at a time, and an import can be that for a minute."""
    if connection.vendor != "sqlite":
        return _write()
    with connection.cursor() as cursor:
        (usual,) = cursor.execute("PRAGMA busy_timeout").fetchone()
        cursor.execute("PRAGMA busy_timeout = 0")
        try:
            return _write()
        finally:
            cursor.execute(f"PRAGMA busy_timeout = {usual}")


def _write() -> None:
    if not WriteProbe.objects.update(written_at=timezone.now()):
        WriteProbe.objects.bulk_create([WriteProbe(pk=1, written_at=timezone.now())], ignore_conflicts=True)
