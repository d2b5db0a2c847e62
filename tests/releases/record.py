"""Keeps what a release wrote, for every later one to open.

deploy/with-services .venv/bin/python -m tests.releases.record VERSION COMMIT
"""

import json
import lzma
import os
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

import django

HERE = Path(__file__).parent


def record(version, commit, scratch):
    from tests.factories import PASSWORD
    from tests.installs import Install

    code, kept = scratch / "code", HERE / version
    kept.mkdir()
    subprocess.run(["git", "clone", "--quiet", "--no-checkout", HERE.parents[1], code], check=True)
    subprocess.run(["git", "-C", code, "checkout", "--quiet", commit], check=True)
    for vendor, url in (("sqlite", ""), ("mysql", os.environ["DATABASE_URL"])):
        home, backup = scratch / f"{vendor}-home", scratch / "backups" / vendor
        home.mkdir()
        install = Install(code, home, url)
        install.options["env"]["DEMO_PASSWORD"] = PASSWORD
        install.fengcang("upgrade", "--by=release")
        install.fengcang("demo")
        install.fengcang("backup", backup)
        (backup / "facts.json").write_text(install.shell(f"{(HERE / 'facts.py').read_text()}\nprint(as_json())"))
    with tarfile.open(kept / "demo.tar.xz", "w:xz", preset=9 | lzma.PRESET_EXTREME) as archive:
        archive.add(scratch / "backups", ".")
    document = json.loads(install.fengcang("spectacular", "--format=openapi-json", "--lang=en"))
    (kept / "openapi.json.xz").write_bytes(lzma.compress(json.dumps(document).encode()))


if __name__ == "__main__":
    os.environ["DJANGO_SETTINGS_MODULE"] = "tests.settings"
    django.setup()
    with tempfile.TemporaryDirectory() as folder:
        record(*sys.argv[1:], Path(folder))
