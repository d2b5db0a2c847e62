"""An address past its rate may be a crowd or one sender. While others use the site, it gets one thread of a process."""

import threading
from time import monotonic

COMPANY_SECONDS = 10
_lock = threading.Lock()
# The last two addresses that asked within their rate, and when. One of them is someone else's.
_visits: dict[str, float] = {}
_threads: set[int] = set()
forget_visits = _visits.clear


def note_visit(address: str) -> None:
    with _lock:
        _visits.pop(address, None)
        _visits[address] = monotonic()
        if len(_visits) > 2:
            del _visits[next(iter(_visits))]


def admit(address: str) -> bool:
    """Takes the thread until `leave`. Waiting for it would hold another, so the client is told to come back."""
    me = threading.get_ident()
    with _lock:
        has_company = any(other != address and monotonic() - at < COMPANY_SECONDS for other, at in _visits.items())
        if has_company and _threads - {me}:
            return False
        _threads.add(me)
        return True


def leave() -> None:
    with _lock:
        _threads.discard(threading.get_ident())
