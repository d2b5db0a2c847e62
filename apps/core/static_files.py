"""Serves static files from memory, compressed, under a hash of them all. Nothing has to be collected or built.

The hash is a folder, as in /static/0123456789ab/shop/main.js, so what a file imports has it too.
"""

import gzip
import hashlib
import mimetypes
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.contrib.staticfiles.storage import StaticFilesStorage
from django.http import HttpRequest, HttpResponse
from django.utils.cache import get_conditional_response

from apps.core import bundles
from apps.core.language import View

ADDRESS = re.compile(r"/static/(?:(?P<version>[0-9a-f]{12})/)?(?P<name>.+)")
FOR_EVER = "public, max-age=31536000, immutable"


class Content(NamedTuple):
    plain: bytes
    packed: bytes

    @classmethod
    def of(cls, plain: bytes) -> "Content":
        return cls(plain, gzip.compress(plain, 6, mtime=0))

    def reply_to(self, request: HttpRequest, headers: dict[str, str]) -> HttpResponse:
        is_packed = len(self.packed) < len(self.plain) and "gzip" in request.META.get("HTTP_ACCEPT_ENCODING", "")
        response = HttpResponse(self.packed if is_packed else self.plain, headers=headers)
        response["Content-Length"] = len(response.content)
        response["Vary"] = ", ".join(filter(None, (headers.get("Vary"), "Accept-Encoding")))
        if is_packed:
            response["Content-Encoding"] = "gzip"
        return response


@cache
def _paths() -> dict[str, Path]:
    found = [(name, Path(storage.path(name))) for finder in get_finders() for name, storage in finder.list([])]
    return dict(reversed(found))  # The first finder wins.


@cache
def version() -> str:
    digest = hashlib.sha256(bundles.LOADER.encode())
    for name, path in sorted(_paths().items()):
        digest.update(name.encode() + path.read_bytes())
    return digest.hexdigest()[:12]


@cache
def _content(name: str) -> Content:
    if entry := bundles.ENTRIES.get(name):
        return Content.of(bundles.bundle(entry, lambda module: _paths()[module].read_text("utf-8")).encode())
    return Content.of(_paths()[name].read_bytes())


def text_of(name: str) -> str:
    return (_paths()[name].read_bytes() if settings.DEBUG else _content(name).plain).decode()


class VersionedStorage(StaticFilesStorage):
    def url(self, name: str | None) -> str:
        return super().url(bundles.ENTRIES.get(name or "", name) if settings.DEBUG else f"{version()}/{name}")


def serve_static_files(get_response: View) -> View:
    def middleware(request: HttpRequest) -> HttpResponse:
        asked = ADDRESS.fullmatch(request.path) if request.method in ("GET", "HEAD") else None
        if not asked or not (asked["name"] in _paths() or asked["name"] in bundles.ENTRIES):
            return get_response(request)
        kind = mimetypes.guess_type(asked["name"])[0] or "application/octet-stream"
        headers = {"Content-Type": f"{kind}; charset=utf-8" if kind.startswith("text/") else kind}
        if settings.DEBUG:  # Its developer is editing the files.
            _content.cache_clear()
            return _content(asked["name"]).reply_to(request, headers)
        if asked["version"] == version():
            return _content(asked["name"]).reply_to(request, {**headers, "Cache-Control": FOR_EVER})
        # No hash, or that of another release, as while an upgrade goes from machine to machine.
        headers |= {"Cache-Control": "no-cache", "ETag": f'W/"{version()}"'}
        response = _content(asked["name"]).reply_to(request, headers)
        return get_conditional_response(request, etag=headers["ETag"], response=response) or response

    return middleware
