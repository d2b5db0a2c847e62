from contextlib import AbstractContextManager
from typing import Any

from storages.backends.s3 import S3Storage

from apps.core.outside import outside_call


class Bucket(S3Storage):
    """Uploads in S3, which is an outside service like any other."""

    def _call(self) -> AbstractContextManager[None]:
        return outside_call("bucket", min(self.client_config.connect_timeout, self.client_config.read_timeout))

    def _open(self, name: str, mode: str = "rb") -> Any:
        with self._call():
            file = super()._open(name, mode)
            file.seek(0)  # Downloads it now. That would otherwise happen at the first read, outside the cap.
            return file

    def _save(self, name: str, content: Any) -> str:
        with self._call():
            return super()._save(name, content)

    def delete(self, name: str) -> None:
        with self._call():
            super().delete(name)

    def exists(self, name: str) -> bool:
        with self._call():
            return super().exists(name)

    def size(self, name: str) -> int:
        with self._call():
            return super().size(name)
