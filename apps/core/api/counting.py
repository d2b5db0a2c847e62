"""Counts requests for all processes together."""

import threading
from collections import Counter
from contextlib import suppress

from django.conf import settings
from django.core.cache import cache
from redis import RedisError

from apps.core.outside import UnavailableError, outside_call

ADD = "redis.call('SET', KEYS[1], 0, 'NX', 'EX', ARGV[1]) return redis.call('INCRBY', KEYS[1], ARGV[2])"
MOST_SENDERS = 20_000
_lock = threading.Lock()
# What this process has seen of each key.
_seen: Counter[str] = Counter()
forget_counts = _seen.clear


def count(key: str, life: int, *, alone: int = 0) -> int:
    """Adds one, and gives the total. Most senders ask only a few times, so a process counts its first ones `alone`.

    It gives 0 while Redis is down, when selling matters more than counting. Lockouts are kept in the database.
    """
    with _lock:
        if len(_seen) >= MOST_SENDERS:
            forget_counts()
        _seen[key] += 1
        seen = _seen[key]
    if seen <= alone:
        return seen
    return _add(key, seen if seen == alone + 1 else 1, life)


def _add(key: str, amount: int, life: int) -> int:
    if redis := getattr(cache, "client", None):
        # One round trip, where the cache's own methods need two for a new key.
        with suppress(RedisError, UnavailableError), outside_call("redis", settings.REDIS_TIMEOUT, capped=False):
            return redis.get_client().eval(ADD, 1, cache.make_key(key), life, amount)
        return 0
    try:
        return cache.incr(key, amount)
    except ValueError:
        return amount if cache.add(key, amount, life) else cache.incr(key, amount)
