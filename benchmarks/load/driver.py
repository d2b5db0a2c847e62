"""The server and the clients, which are the same for both shops."""

import json
import socket
import subprocess
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass

CLIENTS = 32
WORKERS = 5  # As gunicorn advises for two cores.


@dataclass
class Sale:
    orders_per_second: float
    # Of the orders that were placed, in seconds.
    latencies: list
    replies: Counter


@contextmanager
def gunicorn(python, application, environment, workers=WORKERS, threads=1):
    """Gives the port. It listens before gunicorn starts, so that early requests wait."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = [f"--bind=fd://{listener.fileno()}", f"--workers={workers}", f"--threads={threads}"]
        command = [python, "-m", "gunicorn", application, *options, "--preload", "--no-control-socket"]
        with subprocess.Popen(
            [*command, "--log-level=warning"], env=environment, pass_fds=[listener.fileno()]
        ) as server:
            try:
                yield listener.getsockname()[1]
            finally:
                server.terminate()


def buy(port, requests):
    """Each request is a path, a body and headers. A client sends its next one as soon as it has a reply."""

    messages = [as_bytes(*request) for request in requests]

    def send(message):
        # Plain sockets, since the clients share the machine's cores with the shop.
        sent = time.perf_counter()
        with socket.create_connection(("127.0.0.1", port), timeout=120) as client:
            client.sendall(message)
            head, _, text = client.makefile("rb").read().partition(b"\r\n\r\n")
        status = int(head.split()[1])
        outcome = "placed" if status == 201 else json.loads(text)["code"] if status == 409 else status
        return outcome, sent, time.perf_counter()

    started = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as clients:
        results = list(clients.map(send, messages))
    replies = Counter(outcome for outcome, _sent, _answered in results)
    placed = [(sent, answered) for outcome, sent, answered in results if outcome == "placed"]
    assert placed, replies
    seconds = max(answered for _sent, answered in placed) - started
    return Sale(len(placed) / seconds, [answered - sent for sent, answered in placed], replies)


def as_bytes(path, body, headers):
    text = json.dumps(body)
    headers = {"Host": "127.0.0.1", "Content-Type": "application/json", "Content-Length": len(text), **headers}
    lines = [f"POST {path} HTTP/1.0", *(f"{name}: {value}" for name, value in headers.items()), "", text]
    return "\r\n".join(lines).encode()
