"""Large books that `verify` passes: a little business done with the real commands, and copies of all its rows."""

from django.apps import apps
from django.db import connection, models

from apps.accounts.models import Merchant
from apps.core.commands import Context
from apps.core.defaults import BusinessDefaults
from apps.core.types.fields import NumberField
from apps.reports.earnings import book
from apps.reports.models import Booked
from apps.reports.periods import ALL_TIME, DAY, Period, today
from tests.cloud import cycle
from tests.factories import funded_buyer, superuser
from tests.helpers import Time, run_jobs
from tests.orders import shop

ORDERS = 100
# The originals have ids from STEP, the nth copy's are n steps further on, and rows below STEP are shared by all.
STEP = 10_000
DAYS = 90
# Pruning keeps the first three short, and the rest have nothing to do with the books.
NOT_COPIED = {"OutboxEvent", "ConsumeLog", "IdempotencyRecord", "AuditLog", "JobRun", "JobCursor", "Closing"}


def do_business():
    """45 flash purchases, 10 of them consigned and paid out in part, 5 resales, and 50 shop orders, 5 refunded."""
    Merchant.platform(), BusinessDefaults.load(), superuser()
    with connection.cursor() as cursor:
        for model in _copied_models():
            cursor.execute(f"ALTER TABLE {model._meta.db_table} AUTO_INCREMENT = {STEP}")
    time, buyers = Time(), [funded_buyer() for _ in range(25)]
    consigned = cycle.consigning_batch(time, [1, 2, 3, 4, 5] * 2)
    for _ in range(5):
        cycle.received(consigned, 2)
    first = shop.goods(stock=1000, freight="8.00", commission_rate=500)
    second = shop.goods("25.50", stock=1000, merchant=first.product.merchant)
    for number in range(50):
        units = {first: 2, second: 1} if number % 5 == 0 else {first: 1 + number % 3}
        stage = shop.paid if number % 2 else shop.received
        order = stage(units, buyers[number % 25], discount="3.00" if number % 10 == 3 else None)
        if number % 10 == 0:
            shop.refund(order, 1)
    time.advance(days=8)
    on_sale = cycle.batch_on_sale()
    for number in range(35):
        cycle.paid(on_sale, 1 + number % 3, buyers[number % 25])
    run_jobs()
    book.store(Context(), Period(ALL_TIME.start, today() + DAY))


def copy(numbers):
    """Each copy has its own buyers, merchants and goods, and lies up to `DAYS` earlier."""
    with connection.cursor() as cursor, connection.constraint_checks_disabled():
        cursor.execute("CREATE TEMPORARY TABLE copies (n INT PRIMARY KEY)")
        cursor.executemany("INSERT INTO copies VALUES (%s)", [[number] for number in numbers])
        for model in _copied_models():
            table, fields = model._meta.db_table, [f for f in model._meta.concrete_fields if not f.generated]
            originals = f"FROM {table} WHERE id >= {STEP} AND id < {2 * STEP}"
            if cursor.execute(f"SELECT id {originals}"):
                names = ", ".join(f"`{field.column}`" for field in fields)
                rows = f"copies STRAIGHT_JOIN (SELECT * {originals} LIMIT {STEP}) originals"
                cursor.execute(f"INSERT INTO {table} ({names}) SELECT {', '.join(map(_value, fields))} FROM {rows}")
                cursor.execute(f"ANALYZE TABLE {table}")
        cursor.execute("DROP TEMPORARY TABLE copies")


def _copied_models():
    ours = [model for model in apps.get_models() if model.__module__.startswith("apps.") and not model._meta.proxy]
    return [model for model in ours if model.__name__ not in NOT_COPIED]


def _value(field):
    column = f"originals.`{field.column}`"
    if field.is_relation or (isinstance(field, models.IntegerField) and field.name.rpartition("_")[2] == "id"):
        return f"IF({column} >= {STEP}, {column} + n * {STEP}, {column})"
    if isinstance(field, models.DateField):
        return f"{column} - INTERVAL (n MOD {DAYS}) DAY"
    if field.name == "goods" and issubclass(field.model, Booked):  # A label and an id.
        return f"CONCAT(SUBSTRING_INDEX({column}, ':', 1), ':', SUBSTRING_INDEX({column}, ':', -1) + n * {STEP})"
    is_name = field.unique or isinstance(field, NumberField) or field.name.endswith(("_no", "_key"))
    if is_name and isinstance(field, models.CharField):
        return f"IF({column} = '', '', CONCAT({column}, '-', n))"
    return column
