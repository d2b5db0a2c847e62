"""Ten times more buyers arrive than the shop can serve. They pause on each screen, and wait as they are told."""

import asyncio
import random
import time
from collections import Counter
from itertools import cycle
from statistics import median, quantiles

from apps.core.waiting_room import CALM_SECONDS
from benchmarks.purchase import installs, rates
from benchmarks.purchase.recording import record
from benchmarks.purchase.replay import Replay
from benchmarks.purchase.visitors import Proxy, Visitor
from benchmarks.rounds import ROUNDS, listed

ARRIVING_SECONDS, PAUSE_SECONDS = 30, 1
ACCOUNTS = 500
PAST_THE_LAST_DOOR = ("order", "payment", "choice")


class Crowd:
    def __init__(self, port, steps, buyers):
        self.port, self.steps, self.buyers = port, steps, buyers
        self.refusals, self.faults = [], Counter()
        # Of each buyer who finished: the seconds of each reply from the order on.
        self.finished = []

    async def arrive(self, a_second):
        await asyncio.sleep(CALM_SECONDS + 1)  # The last crowd has gone.
        began, dice = time.perf_counter(), random.Random(1)
        self.closes_at, due = began + ARRIVING_SECONDS, began
        proxy = Proxy(self.port)
        async with asyncio.TaskGroup() as visits:
            while (due := due + dice.expovariate(a_second)) < self.closes_at:
                await asyncio.sleep(due - time.perf_counter())
                visits.create_task(self.visit(Visitor(proxy), dice))
        proxy.close()
        return self

    async def visit(self, visitor, dice):
        replay, screen, replies = Replay(visitor, {}), "home", []
        try:
            for step in self.steps:
                if step.screen != screen:
                    await asyncio.sleep(PAUSE_SECONDS * dice.uniform(0.5, 1.5))
                if step.is_signed and not replay.known:
                    replay.known = dict(next(self.buyers))
                screen = step.screen
                while (reply := await replay.send(step)).status == 429 and screen not in PAST_THE_LAST_DOOR:
                    self.refusals.append(reply.seconds)
                    wait = int(reply.headers["retry-after"]) + dice.random()
                    if time.perf_counter() + wait > self.closes_at:
                        return
                    await asyncio.sleep(wait)
                if reply.status >= 300:
                    self.faults[reply.status] += 1
                    return
                replies += [reply.seconds] if screen in PAST_THE_LAST_DOOR else []
            self.finished.append(replies)
        except (OSError, EOFError) as error:  # A timeout too.
            self.faults[type(error).__name__] += 1

    @property
    def seconds_to_finish(self):
        return median(map(sum, self.finished)) + PAUSE_SECONDS * len(PAST_THE_LAST_DOOR)

    @property
    def replies(self):
        return [seconds for one in self.finished for seconds in one]


def milliseconds(times):
    cuts = quantiles(times, n=100)
    return ", ".join(f"p{p} {cuts[p - 1] * 1000:.0f} ms" for p in (50, 95, 99))


def run():
    with installs.this_release() as install:
        with install.awake():
            steps = record(install, *install.stage("buyers", 1))
        shop = rates.Fengcang(install, steps)
        served = rates.purchases_a_second(shop, rates.round_size(shop) // 2)
        buyers, sold = cycle(shop.buyers(ACCOUNTS)), shop.sold()
        with install.awake():
            rounds = [
                [asyncio.run(Crowd(install.port, steps, buyers).arrive(served * share)) for share in (0.5, 10)]
                for _ in range(ROUNDS)
            ]
            install.finish()
        sold, failure = shop.sold() - sold, install.verify()

    yield "whole purchases a second that it can serve", f"{served:.1f}", True
    for name, crowds in zip(("half as many", "ten times as many"), zip(*rounds, strict=True), strict=True):
        finished = listed([len(crowd.finished) / ARRIVING_SECONDS for crowd in crowds])
        replies = milliseconds([seconds for crowd in crowds for seconds in crowd.replies])
        told = sum(len(crowd.refusals) for crowd in crowds)
        yield f"{name} arrive: purchases a second", f"{finished}; replies {replies}; told to wait {told} times", True
    slower = [flood.seconds_to_finish / usual.seconds_to_finish for usual, flood in rounds]
    yield "from the terms to the choice, times as long as usual (at most 1.1)", listed(slower, 2), median(slower) <= 1.1
    refusals = [seconds for _usual, flood in rounds for seconds in flood.refusals]
    yield "being told to wait (p99 under a second)", milliseconds(refusals), quantiles(refusals, n=100)[98] < 1
    crowds = [crowd for pair in rounds for crowd in pair]
    faults = sum((crowd.faults for crowd in crowds), Counter())
    yield "timeouts and errors (none)", dict(faults), not faults
    yield "purchases in the database (those that finished)", sold, sold == sum(len(crowd.finished) for crowd in crowds)
    yield "verify afterwards", failure or "passes", not failure
