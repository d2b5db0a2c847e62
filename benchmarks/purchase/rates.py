"""How many whole purchases a second a shop serves to buyers who do not stop to think."""

import asyncio
import time
from contextlib import closing, nullcontext

from benchmarks.purchase import oscar
from benchmarks.purchase.replay import Replay
from benchmarks.purchase.visitors import Proxy, Visitor

CLIENTS = 8
WARM_UP = 40
ROUND_SECONDS = 30


class Fengcang:
    def __init__(self, install, steps):
        self.install, self.steps = install, steps
        self.port, self.awake, self.finish, self.sold = install.port, install.awake, install.finish, install.purchases

    def buyers(self, count):
        return self.install.stage("buyers", count)

    async def buy(self, visitor, buyer):
        replay = Replay(visitor, buyer)
        for step in self.steps:
            while (reply := await replay.send(step)).status == 429:
                await asyncio.sleep(int(reply.headers["retry-after"]))
            assert reply.status < 300, (step.path, reply.status, reply.text)


class Oscar:
    awake, buy = nullcontext, staticmethod(oscar.buy)

    def __init__(self, shop):
        self.port, self.buyers, self.sold = shop.port, shop.buyers, shop.units_sold

    def finish(self):
        """It leaves no work for later."""


def purchases_a_second(shop, count):
    """From the first request until the last purchase's events are delivered."""
    waiting, sold = shop.buyers(count), shop.sold()

    async def client(proxy):
        while waiting:
            await shop.buy(Visitor(proxy), waiting.pop())

    async def crowd():
        with closing(Proxy(shop.port)) as proxy:
            await asyncio.gather(*(client(proxy) for _ in range(CLIENTS)))

    with shop.awake():
        began = time.perf_counter()
        asyncio.run(crowd())
        shop.finish()
        seconds = time.perf_counter() - began
    assert shop.sold() == sold + count
    return count / seconds


def round_size(shop):
    """Warms the shop up. A round then lasts about as long for each shop."""
    size = WARM_UP
    for seconds in (ROUND_SECONDS // 2, ROUND_SECONDS):
        size = round(purchases_a_second(shop, size) * seconds)
    return size
