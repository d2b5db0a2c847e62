"""The data folder and the secret key that is generated into it."""

import os
import secrets
import tempfile
from contextlib import suppress
from pathlib import Path

PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries templates, static files, fixtures, catalogues and the handbook inside this package.
INSTALLED = (PACKAGE_DIR / "templates").is_dir()
RESOURCE_DIR = PACKAGE_DIR if INSTALLED else PACKAGE_DIR.parent


def data_folder() -> Path:
    default = Path.home() / ".fengcang" if INSTALLED else RESOURCE_DIR / "data"
    folder = Path(os.environ.get("FENGCANG_HOME") or default).expanduser().resolve()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret_key"
    if not path.exists():
        # Linking a finished file means that processes starting together all read the same key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft, suppress(FileExistsError):
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            os.link(draft.name, path)
    return path.read_text().strip()
