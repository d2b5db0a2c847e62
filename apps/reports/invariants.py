from django.db.models import Count, Sum

from apps.core.defaults import BusinessDefaults
from apps.core.invariants import Problems, invariant
from apps.core.types.money import round_money
from apps.reports.earnings import book
from apps.reports.earnings.entries import Owner
from apps.reports.equation import equation
from apps.reports.models import Closing, DayTotal, StoredEntry
from apps.reports.periods import ALL_TIME, Period


@invariant
def the_books_balance_as_a_whole() -> Problems:
    terms = equation()
    if terms.gap:
        sides = f"{terms.came_in} came in and {terms.went_out} went out, but {terms.owed} is owed"
        yield BusinessDefaults.load(), f"{sides} and {terms.earned} was earned: {terms.gap} is unexplained"


@invariant
def closed_days_match_their_records() -> Problems:
    """Nothing may be dated back into a day that is closed, or changed after it."""
    if not (closing := Closing.objects.order_by("until").last()):
        return
    columns = ("day", "item", *Owner._fields)
    for stretch in book.stretches(Period(ALL_TIME.start, closing.until)):
        expected = book.day_totals(book.work_out(stretch))
        totals = stretch.within(DayTotal.objects.all(), "day").values_list(*columns)
        entries = stretch.within(StoredEntry.objects.all(), "at").values_list(*columns)
        for name, rows, count in (("totals", totals, Sum("entry_count")), ("entries", entries, Count("pk"))):
            stored = {
                (day, item, Owner(*owner)): (round_money(amount), number)
                for day, item, *owner, amount, number in rows.annotate(total=Sum("amount"), number=count)
            }
            differing = {key[:2] for key in expected.keys() | stored.keys() if expected.get(key) != stored.get(key)}
            for day, item in sorted(differing):
                yield closing, f"the stored {name} of {item} on {day} differ from the records"
