"""The whole purchase, from opening the shop to consigning, beside release 0.1 and django-oscar."""

from statistics import median

from benchmarks.load import peer
from benchmarks.purchase import installs, rates
from benchmarks.purchase.recording import record
from benchmarks.rounds import ROUNDS, listed

NOW, FIRST, OSCAR = "Fengcang", "release 0.1", "django-oscar"
WITH_PASSWORD = " with a password"
LOCKED_PURCHASES = 30


def run():
    with (
        installs.this_release() as now,
        installs.first_release() as first,
        peer.shop("whole_settings", workers=4, threads=4) as oscar,
    ):
        oscar.open_sale(100_000, 0)
        shops = {OSCAR: rates.Oscar(oscar)}
        for name, install in {NOW: now, FIRST: first}.items():
            with install.awake():
                for way in ("", WITH_PASSWORD):
                    steps = record(install, *install.stage("buyers", 1), with_password=bool(way))
                    shops[name + way] = rates.Fengcang(install, steps)
        yield from first_screen(shops[NOW].steps, shops[FIRST].steps)
        yield from compare(shops)
        yield from batch_lock(now, first)
        failure = now.verify()
    yield "verify afterwards", failure or "passes", not failure


def first_screen(steps, earlier):
    def weigh(steps):
        sizes = [step.size for step in steps if step.screen == "home" and not step.is_picture]
        return len(sizes), sum(sizes) / 1000

    yield "requests in a whole purchase", f"{len(steps)}; {len(earlier)} in {FIRST}", True
    (count, size), before = weigh(steps), weigh(earlier)
    figure = f"{count} and {size:.0f} KB; {before[0]} and {before[1]:.0f} KB in {FIRST}"
    yield "the first screen's requests (at most 12 and 150 KB)", figure, count <= 12 and size <= 150


def compare(shops):
    sizes = {name: rates.round_size(shop) for name, shop in shops.items()}
    rounds = [{name: rates.purchases_a_second(shops[name], sizes[name]) for name in shops} for _ in range(ROUNDS)]
    for name, size in sizes.items():
        yield f"{name}, whole purchases a second, {size} a round", listed([one[name] for one in rounds], 2), True
    for ours, theirs in ((NOW, FIRST), (NOW + WITH_PASSWORD, FIRST + WITH_PASSWORD), (NOW, OSCAR)):
        ratios = [one[ours] / one[theirs] for one in rounds]
        yield f"times {theirs} (at least 4)", listed(ratios, 2), median(ratios) >= 4


def batch_lock(now, first):
    rounds = [[install.stage("locks", LOCKED_PURCHASES) for install in (now, first)] for _ in range(ROUNDS)]
    for name, held in zip((NOW, FIRST), zip(*rounds, strict=True), strict=True):
        parts = ", ".join(f"{step} {median(one[step] for one in held):.1f}" for step in held[0])
        yield f"{name}, ms for which each step locks the batch", parts, True
    totals = [sum(ours.values()) for ours, _theirs in rounds]
    yield "ms for which one purchase locks the batch (at most 8)", listed(totals), median(totals) <= 8
    shares = [100 * sum(ours.values()) / sum(theirs.values()) for ours, theirs in rounds]
    yield f"percent of {FIRST}'s (under 30)", listed(shares), median(shares) < 30
