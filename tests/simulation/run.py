"""Plays a world, and checks it after each stretch."""

from collections import Counter, defaultdict
from contextlib import contextmanager, suppress
from itertools import accumulate
from unittest.mock import patch

from django.utils import translation

from apps.core.background import jobs
from apps.core.background.outbox import CONSUMERS
from apps.core.invariants import verify
from apps.core.records import bulk
from apps.demo.catching_up import renew_reports
from apps.demo.play_provider import for_a_story
from tests.simulation import background
from tests.simulation.lines import lots, payments
from tests.simulation.model.books import expect
from tests.simulation.registry import LINES, SHOWN, NothingToDo
from tests.simulation.world import World

# How many commands pass between two of each, on average.
MISHAPS = {World.repeat_a_request: 20, background.shuffle_events: 60, background.jump: 42}
# Worlds take turns in which lines are busiest, so that those with long cycles get through many.
CLOUD = "supply activities flash dispositions resale settlement buyback payables refunds payments"
BUSY = (
    CLOUD,
    "",
    f"{CLOUD} recalls",
    "land adoption harvest fulfillment incidents recalls trace refunds payments",
    "receiving dispatch shop wallets",
    "lots recalls shop parcels refunds payments",
)


class VerifyError(Exception):
    pass


class SimulationError(Exception):
    """Its cause says what went wrong."""


def simulate(seed, commands, stretch=500, lines=None, until=lambda world: False):
    """Needs an empty database, and no transaction around it. Naming `lines` leaves the others idle."""
    world = World(seed)
    try:
        with surroundings(world):
            for line in LINES.values():
                if line.prepare:
                    world.line = line.name
                    line.prepare(world)
            actions = [action for name in lines or LINES for action in LINES[name].actions]
            busy = BUSY[seed % len(BUSY)].split()
            weights = list(accumulate(action.weight * (5 if action.line in busy else 1) for action in actions))
            while len(world.history) < commands and not until(world):
                end = min(commands, len(world.history) + stretch)
                while len(world.history) < end:
                    _step(world, world.random.choices(actions, cum_weights=weights)[0])
                check(world)
    except Exception as error:
        cause = next(iter(world.faults.unexpected), error)
        last = " ".join(world.history[-1]) if world.history else "the set-up"
        where = f"seed {seed}, step {len(world.history)}, after {last}"
        raise SimulationError(f"{where}: {type(cause).__name__}: {cause}") from cause
    return world


@contextmanager
def surroundings(world):
    # Every other world has tiny chunks, so that what works in chunks has several.
    chunk = 5 if world.seed % 2 else bulk.CHUNK
    # Notices are much of the work and move no money, so only every eighth world sends them.
    consumers = {
        key: work for key, work in CONSUMERS.items() if world.seed % 8 == 1 or not key[1].startswith("notices.")
    }
    with (
        patch.dict(CONSUMERS.entries, consumers, clear=True),
        patch("django.utils.timezone.now", lambda: world.now),
        patch.object(bulk, "CHUNK", chunk),
        patch.object(jobs, "CHUNK", chunk),
        patch.object(bulk.chunks, "__defaults__", (chunk,)),
        translation.override("en"),
        for_a_story() as world.providers,
        world.faults.installed(),
    ):
        yield


def _step(world, action):
    sent, world.line = len(world.history), action.line
    with suppress(NothingToDo):
        action.act(world)
    if sent := len(world.history) - sent:
        world.follow()
        for mishap, interval in MISHAPS.items():
            if world.chance(sent / interval):
                with suppress(NothingToDo):
                    mishap(world)
    _raise_logged(world)


def _raise_logged(world):
    if world.faults.unexpected:
        raise world.faults.unexpected[0]


def check(world):
    payments.deliver_callbacks(world)
    background.calm_down(world)
    with background.working(world):
        renew_reports(world.now)  # Later checks then find anything that was dated back into these days.
    _raise_logged(world)
    if problems := {name: found for name, found in verify().items() if found}:
        raise VerifyError(problems)
    differences = []
    for kind, figures in SHOWN.items():
        totals = Counter()
        for key, amount in figures(world):
            totals[key] += amount
        differences += world.books.differences(kind, totals)
    expect(not differences, "; ".join(differences[:8]))
    lots.trace_every_lot(world)
    world.mishaps["checks"] += 1


def tally(history):
    """By line and command, how many were accepted, refused and abandoned."""
    counts = defaultdict(Counter)
    for line, code, outcome in history:
        counts[line, code][outcome if outcome in ("accepted", "abandoned") else "refused"] += 1
    return counts


def report(history, mishaps):
    columns = ("accepted", "refused", "abandoned")
    counts = dict(sorted(tally(history).items()))
    counts["all", ""] = sum(counts.values(), Counter())
    rows = [
        ("line", "command", *columns),
        *((*key, *(count[name] for name in columns)) for key, count in counts.items()),
    ]
    table = ["{:<12}{:<36}{:>9}{:>9}{:>10}".format(*row) for row in rows]
    return "\n".join([*table, *(f"{name}: {count}" for name, count in sorted(mishaps.items()))])
