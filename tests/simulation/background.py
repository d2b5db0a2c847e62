"""Time, workers and the outbox, none of which can be relied on."""

from contextlib import contextmanager, nullcontext
from datetime import timedelta

from apps.core.background import outbox
from apps.core.background.jobs import JOBS, run_job
from apps.core.background.models import OutboxEvent
from apps.core.commands import Context
from apps.demo.catching_up import run_due_jobs
from tests.simulation.model.books import expect

JUMPS = [timedelta(minutes=minutes) for minutes in (4, 16)] + [timedelta(hours=h) for h in (9, 24, 31, 31, 50, 75, 120)]
# Longer than any lease or any wait before a retry.
CALM = timedelta(minutes=61)


@contextmanager
def working(world, failing_in="", edges=0):
    """The model follows each commit as it happens, since the next may change what that one was about."""
    world.follow()
    world.command, world.faults.after_commit = None, world.follow
    try:
        with world.failing(world.random.randint(1, edges), failing_in) if failing_in else nullcontext():
            yield
    finally:
        world.faults.after_commit = None


def jump(world):
    """Usually the workers keep up. Sometimes they fail, only some jobs run, or none."""
    world.now += world.one_of(JUMPS)
    world.mishaps["time jumps"] += 1
    roll = world.random.random()
    if roll < 0.75:
        with working(world, "job" if roll < 0.25 else "", 150):
            run_due_jobs(world.now)
    elif roll < 0.9:
        for name in world.random.sample(sorted(JOBS), 30):
            with working(world, "job", 14):
                run_job(name, world.now)


def _events(status):
    events = OutboxEvent.objects.filter(status=status, event_type__in=outbox.consumed_events())
    return list(events.order_by("-pk").values_list("pk", flat=True)[:60])


def shuffle_events(world):
    """Some come again, some overtake older ones, and some are held up."""
    delivered, pending = _events(OutboxEvent.Status.DELIVERED), _events(OutboxEvent.Status.PENDING)
    again = world.random.sample(delivered, min(3, len(delivered)))
    OutboxEvent.objects.filter(pk__in=again).update(status=OutboxEvent.Status.PENDING)
    world.random.shuffle(pending)
    early, late = pending[:6], pending[6:9]
    OutboxEvent.objects.filter(pk__in=late).update(next_retry_at=world.now + CALM - timedelta(minutes=1))
    for pk in early + again:
        with working(world, "consumer", 25):
            outbox.deliver(Context(now=world.now), ids=[pk])
    world.mishaps.update({"repeated events": len(again), "reordered events": len(early + late)})


def calm_down(world):
    """With nothing failing any more, all that is due must get done."""
    world.now += CALM
    with working(world):
        runs = run_due_jobs(world.now)
    last = {run.job_name: run for run in runs}
    stuck = [f"{name} {run.last_error}" for name, run in last.items() if run.failed_count]
    stuck += OutboxEvent.objects.exclude(status=OutboxEvent.Status.DELIVERED).values_list("event_type", "last_error")
    expect(not stuck, f"work is stuck: {stuck}")
