"""The broker of an install without Redis: a folder with a file for each message."""

from queue import Empty
from typing import Any

from kombu.transport import filesystem


class Channel(filesystem.Channel):
    def _get(self, queue: str, timeout: float | None = None) -> Any:
        try:
            return super()._get(queue)
        except ValueError:
            # A file that beat had not finished, which would end the worker. Beat sends another soon.
            raise Empty from None


class Transport(filesystem.Transport):
    Channel = Channel
