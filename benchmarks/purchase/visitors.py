"""Buyers' requests, as the proxy passes them on. Plain sockets, since the buyers share the shop's cores."""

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


class Proxy:
    """All visitors share its connections to the web server, of which it takes the one that was used last."""

    def __init__(self, port):
        self.port, self.idle = port, []

    async def exchange(self, message):
        """Gives the reply's head and content."""
        while self.idle and time.perf_counter() - self.idle[0][0] > KEEP_ALIVE_SECONDS:
            self.idle.pop(0)[2].close()
        reader, writer = self.idle.pop()[1:] if self.idle else await asyncio.open_connection("127.0.0.1", self.port)
        writer.write(message)
        head = (await reader.readuntil(b"\r\n\r\n")).decode()
        content = await reader.readexactly(int(re.search(r"Content-Length: (\d+)", head)[1]))
        if "Connection: close" in head:
            writer.close()
        else:
            self.idle.append((time.perf_counter(), reader, writer))
        return head, content

    def close(self):
        for _since, _reader, writer in self.idle:
            writer.close()


class Visitor:
    def __init__(self, proxy):
        self.proxy, self.address, self.cookies = proxy, str(next(ADDRESSES)), {}

    async def send(self, method, path, body="", headers=None):
        began = time.perf_counter()
        async with asyncio.timeout(TIMEOUT_SECONDS):
            head, content = await self.proxy.exchange(self.message(method, path, body.encode(), headers or {}))
        self.cookies |= dict(re.findall(r"Set-Cookie: +([\w-]+)=([^;\r]*)", head))
        got = {name.lower(): value for name, value in re.findall(r"\r\n([\w-]+): ([^\r]*)", head)}
        return Reply(int(head[9:12]), got, content, time.perf_counter() - began)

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
