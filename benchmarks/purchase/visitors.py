"""A buyer's connection, as the proxy passes it on. Plain sockets, since the buyers share the shop's cores."""

import asyncio
import gzip
import re
import time
from dataclasses import dataclass
from ipaddress import IPv4Address
from itertools import count

# As the shop's own script, and as deploy/Caddyfile.
TIMEOUT_SECONDS, KEEP_ALIVE_SECONDS = 20, 1
ADDRESSES = (IPv4Address("10.0.0.1") + number for number in count())


@dataclass
class Reply:
    status: int
    headers: dict
    content: bytes
    seconds: float

    @property
    def text(self):
        return (gzip.decompress(self.content) if "content-encoding" in self.headers else self.content).decode()


class Visitor:
    def __init__(self, port):
        self.port, self.address, self.cookies = port, next(ADDRESSES), {}
        self.writer, self.idle_since = None, 0

    async def send(self, method, path, body="", headers=None):
        began = time.perf_counter()
        async with asyncio.timeout(TIMEOUT_SECONDS):
            if not self.writer or began - self.idle_since > KEEP_ALIVE_SECONDS:
                self.hang_up()
                self.reader, self.writer = await asyncio.open_connection("127.0.0.1", self.port)
            self.writer.write(self.message(method, path, body.encode(), headers or {}))
            head = (await self.reader.readuntil(b"\r\n\r\n")).decode()
            fields = re.findall(r"\r\n([\w-]+): ([^\r]*)", head)
            got = {name.lower(): value for name, value in fields}
            content = await self.reader.readexactly(int(got["content-length"]))
        self.cookies |= dict(re.findall(r"Set-Cookie: +([\w-]+)=([^;\r]*)", head))
        self.idle_since = time.perf_counter()
        if got["connection"] == "close":
            self.hang_up()
        return Reply(int(head[9:12]), got, content, self.idle_since - began)

    def message(self, method, path, body, headers):
        usual = {
            "Host": "127.0.0.1",
            "X-Forwarded-Proto": "https",
            "X-Forwarded-For": self.address,
            "Accept-Encoding": "gzip",
            "Accept-Language": "zh-hans",
            "Cookie": "; ".join(f"{name}={value}" for name, value in self.cookies.items()),
            "Content-Length": len(body),
        }
        lines = (f"{name}: {value}\r\n" for name, value in (usual | headers).items())
        return f"{method} {path} HTTP/1.1\r\n{''.join(lines)}\r\n".encode() + body

    def hang_up(self):
        if self.writer:
            self.writer.close()
        self.writer = None
