"""Reads a file in a process whose memory is limited. A small file can ask a decoder for gigabytes in countless ways.

The reader's module is run by its path, without Django, so it imports nothing of the project.
"""

import inspect
import pickle
import resource
import runpy
import subprocess
import sys
from collections.abc import Callable, Generator, Iterator
from contextlib import suppress
from tempfile import TemporaryFile
from typing import Any

MAX_CPU_SECONDS = 120


class TooHeavyError(Exception):
    """The reader ran out of memory or time, or crashed."""


def confined(reader: Callable[[bytes], Iterator[Any]], content: bytes, megabytes: int) -> Generator[Any, None, None]:
    """What `reader(content)` yields. Closing this ends the process."""
    command = [sys.executable, "-P", __file__, inspect.getfile(reader), reader.__name__, str(megabytes)]
    with TemporaryFile() as file:
        file.write(content)
        file.seek(0)
        with subprocess.Popen(command, stdin=file, stdout=subprocess.PIPE) as process:
            assert process.stdout
            try:
                while True:
                    yield pickle.load(process.stdout)
            except (EOFError, pickle.UnpicklingError):
                if process.wait():
                    raise TooHeavyError from None
            finally:
                process.kill()


def _run(path: str, name: str, megabytes: str) -> None:
    reader = runpy.run_path(path)[name]
    for kind, most in ((resource.RLIMIT_DATA, int(megabytes) * 2**20), (resource.RLIMIT_CPU, MAX_CPU_SECONDS)):
        with suppress(ValueError):  # The system's own limit is lower.
            resource.setrlimit(kind, (most, most))
    try:
        for item in reader(sys.stdin.buffer.read()):
            pickle.dump(item, sys.stdout.buffer)
    except MemoryError:
        sys.exit(1)


if __name__ == "__main__":
    _run(*sys.argv[1:])
