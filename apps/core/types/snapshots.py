import hashlib
import json
from datetime import datetime
from typing import Any

from django.core.serializers.json import DjangoJSONEncoder

ENVELOPE = ("snapshot_schema_version", "snapshot_hash", "source_version", "snapshot_created_at")
_encoder = DjangoJSONEncoder(sort_keys=True, separators=(",", ":"), ensure_ascii=False)


def content(snapshot: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in snapshot.items() if key not in ENVELOPE}


def digest(data: Any) -> str:
    return hashlib.sha256(_encoder.encode(data).encode()).hexdigest()


def freeze(data: dict[str, Any], *, source_version: int, now: datetime) -> dict[str, Any]:
    """`data` as plain JSON, with the hash and versions that let a later reader trust it."""
    text = _encoder.encode(data)
    return {
        **json.loads(text),
        "snapshot_schema_version": 1,
        "snapshot_hash": hashlib.sha256(text.encode()).hexdigest(),
        "source_version": source_version,
        "snapshot_created_at": now.isoformat(),
    }


def is_intact(snapshot: dict[str, Any]) -> bool:
    return snapshot.get("snapshot_hash") == digest(content(snapshot))
