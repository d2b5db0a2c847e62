"""A backup is a folder: the database, the uploads, and last a manifest, without which it is unfinished."""

import hashlib
import json
import shutil
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.core.management.base import CommandError
from django.db import connection
from django.utils import timezone

from apps.attachments.models import Attachment, Evidence
from apps.core.keys import fingerprints
from apps.core.records import bulk
from apps.ops.backups import database
from apps.ops.upgrades import scripts
from config import __version__

MANIFEST = "manifest.json"
UPLOADS = "uploads"
KEY = "secret_key"


def back_up(folder: Path, *, allow_missing: bool = False) -> dict[str, Any]:
    if not connection.introspection.table_names():
        raise CommandError("This database is empty. Are FENGCANG_HOME and DATABASE_URL those of the install?")
    folder.parent.mkdir(parents=True, exist_ok=True)
    folder.mkdir(mode=0o700)
    try:
        return _fill(folder, allow_missing)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise


def _fill(folder: Path, allow_missing: bool) -> dict[str, Any]:
    # Before as well as after: while the database is read, an old export may be discarded and a photo may arrive.
    _fetch_uploads(folder)
    taken_at, applied = timezone.now(), sorted(scripts.applied())
    database.dump(folder / database.file_name())
    needed = _needed_uploads()
    _fetch_uploads(folder)
    missing = _missing_uploads(folder, needed)
    if missing and not allow_missing:
        raise CommandError(
            f"No backup was made: {len(missing)} of {len(needed)} uploads are missing or cut, such as {missing[0]}. "
            "Are FENGCANG_HOME and S3_BUCKET those of the install? "
            "If the files are lost for good, add --allow-missing-uploads."
        )
    if _key_is_generated():
        shutil.copy(settings.FENGCANG_HOME / KEY, folder / KEY)
    files = {path.relative_to(folder).as_posix(): _sha256(path) for path in sorted(folder.rglob("*")) if path.is_file()}
    manifest = {
        "taken_at": taken_at.isoformat(),
        "release": __version__,
        "database": connection.display_name,
        "scripts": applied,
        "key_fingerprint": fingerprints()[0],
        "files": files,
        "missing_uploads": missing,
    }
    (folder / MANIFEST).write_text(json.dumps(manifest, indent=1))
    return manifest


def restore(folder: Path) -> dict[str, Any]:
    manifest = _checked_manifest(folder)
    for name in manifest["files"]:
        top, _slash, stored_name = name.partition("/")
        if top == UPLOADS:
            default_storage.delete(stored_name)  # Or a file from an interrupted restore would push it to a new name.
            with (folder / name).open("rb") as file:
                default_storage.save(stored_name, File(file))
    if manifest["key_fingerprint"] not in fingerprints():
        shutil.copy(folder / KEY, settings.FENGCANG_HOME / KEY)
        settings.SECRET_KEY = (folder / KEY).read_text().strip()
    database.load(folder / database.file_name())
    return manifest


def _checked_manifest(folder: Path) -> dict[str, Any]:
    """Every refusal comes before anything is written."""
    try:
        manifest: dict[str, Any] = json.loads((folder / MANIFEST).read_text())
    except (OSError, ValueError):
        raise CommandError(f"{folder} has no readable {MANIFEST}, so it is not a finished backup.") from None
    if connection.introspection.table_names():
        raise CommandError("This database is not empty. Restore into a new database or a new FENGCANG_HOME.")
    if manifest["database"] != connection.display_name:
        raise CommandError(f"This is a backup of {manifest['database']}, not of {connection.display_name}.")
    if lacking := scripts.known() - set(manifest["scripts"]):
        raise CommandError(f"The backup predates {min(lacking)}. Restore it with its own release, then upgrade.")
    if manifest["key_fingerprint"] not in fingerprints() and not (KEY in manifest["files"] and _key_is_generated()):
        raise CommandError("Set SECRET_KEY to that of the install which was backed up: vouchers depend on it.")
    for name, digest in manifest["files"].items():
        if not (folder / name).is_file() or _sha256(folder / name) != digest:
            raise CommandError(f"{folder / name} is missing or damaged.")
    return manifest


def _needed_uploads() -> dict[str, int]:
    """Path -> size. It reads few columns, because a new release backs up the tables of the one before."""
    kept = bulk.each(Attachment.objects.values_list("pk", "stored_name", "size"))
    bound = Evidence.objects.filter(status=Evidence.Status.BOUND).values_list("storage_path", "file_size")
    return {Attachment(stored_name=name).path: size for _pk, name, size in kept} | dict(bound)


def _missing_uploads(folder: Path, needed: dict[str, int]) -> list[str]:
    copies = {name: folder / UPLOADS / name for name in needed}
    lacking = {name for name, copy in copies.items() if not copy.is_file() or copy.stat().st_size != needed[name]}
    # Not an export that was discarded meanwhile.
    return sorted(lacking & _needed_uploads().keys()) if lacking else []


def _fetch_uploads(folder: Path) -> None:
    for name in _stored_names(""):
        copy = folder / UPLOADS / name
        try:
            if not copy.exists() or copy.stat().st_size != default_storage.size(name):
                with default_storage.open(name) as stored:
                    copy.parent.mkdir(parents=True, exist_ok=True)
                    copy.write_bytes(stored.read())
        except FileNotFoundError:
            continue  # Discarded since it was listed.


def _stored_names(prefix: str) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(prefix)
    except FileNotFoundError:  # Nothing was ever uploaded.
        return
    yield from (prefix + name for name in files)
    for name in folders:
        yield from _stored_names(f"{prefix}{name}/")


def _key_is_generated() -> bool:
    path = settings.FENGCANG_HOME / KEY
    return path.exists() and path.read_text().strip() == settings.SECRET_KEY


def _sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()
