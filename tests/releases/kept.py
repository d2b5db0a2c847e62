"""What record.py kept of each release."""

import json
import lzma
import tarfile
from pathlib import Path

HERE = Path(__file__).parent
RELEASES = sorted(path.parent.name for path in HERE.glob("*/demo.tar.xz"))


def document_of(release):
    return json.loads(lzma.decompress((HERE / release / "openapi.json.xz").read_bytes()))


def backup_of(release, vendor, folder):
    """Unpacks the release's backup of its demo. Its `facts.json` is from facts.py."""
    with tarfile.open(HERE / release / "demo.tar.xz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # From Python 3.11.4.
        archive.extractall(folder)
    return folder / vendor
