"""A demo of its own for the pictures, served on a free loopback port."""

import os
import socket
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
# Nothing else is passed on, so that the demo never reaches somebody's real database, bucket or providers.
INHERITED = ("PATH", "HOME", "LANG", "LC_ALL", "TMPDIR", "PYTHONPATH", "DJANGO_SETTINGS_MODULE")


@dataclass(frozen=True)
class Demo:
    url: str
    password: str


@contextmanager
def serving(folder: Path) -> Iterator[Demo]:
    """`serve` migrates and plays the demo if the folder is empty."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    inherited = {name: value for name, value in os.environ.items() if name in INHERITED}
    environment = {**inherited, "FENGCANG_HOME": str(folder), "DEMO": "1"}
    command = [sys.executable, "manage.py", "serve", "--host", "127.0.0.1", "--port", str(port), "--workers", "1"]
    with subprocess.Popen(command, cwd=ROOT, env=environment, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not any("Fengcang is running" in line for line in server.stdout or ()):
                raise SystemExit("The demo did not start.")
            yield Demo(f"http://127.0.0.1:{port}", (folder / "demo_password").read_text())
        finally:
            server.terminate()
            server.communicate()
