"""What the project needs of Django beyond its documentation."""

import re
from decimal import Decimal
from pathlib import Path

import pytest
from django.apps import apps
from django.core.exceptions import EmptyResultSet
from django.db import IntegrityError, connection, connections, transaction
from django.db.models import F, Model
from django.db.models.signals import post_init, pre_init
from django.test.utils import CaptureQueriesContext

from apps.accounts.models import User
from apps.catalog.models import Sku
from apps.core import clock
from apps.core.records import Record, undocumented
from apps.core.records.tracked import Tracked
from apps.core.scopes.models import Grant
from apps.orders.models import GroupOrder
from apps.wallets.models import Wallet
from tests.cloud import cycle
from tests.factories import BuyerFactory, staff
from tests.helpers import fresh

pytestmark = pytest.mark.django_db
APPS = Path(__file__).parents[2] / "apps"


def test_a_reader_gives_each_value_as_the_orm_does():
    batch = fresh(cycle.batch_on_sale())
    turned = set()
    for field in batch._meta.concrete_fields:
        with connection.cursor() as cursor:
            cursor.execute(f"SELECT {undocumented.quoted(field.column)} FROM {batch._meta.db_table}")
            (raw,) = cursor.fetchone()
        read = undocumented.reader(field)
        value = read(raw, connection) if read else raw
        assert repr(value) == repr(getattr(batch, field.attname))
        turned |= {type(value).__name__} if read else set()
    assert turned >= {"datetime", "dict"}


def test_a_quoted_name_may_be_a_reserved_word():
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT 1 AS {undocumented.quoted('order')}")
        assert cursor.description[0][0] == "order"


@pytest.mark.mariadb
def test_literals_are_the_drivers_own():
    values = [
        7,
        -1,
        True,
        None,
        Decimal("1E-6"),
        Decimal("1E+3"),
        0.5,
        "",
        'it\'s \\ "100%s"\n\0 橙🍊',
        User.Kind.BUYER,
    ]
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {', '.join(undocumented.mysql_literals(values, connection))}")
        quoted = cursor.fetchone()
        cursor.execute(f"SELECT {', '.join(['%s'] * len(values))}", values)
        assert quoted == cursor.fetchone()


def test_a_loaded_row_is_what_the_constructor_makes():
    for model in (model for model in apps.get_models() if issubclass(model, Tracked)):
        values = {field.attname: object() for field in model._meta.concrete_fields}
        ours = vars(undocumented.loaded(model, "default", values))
        theirs = vars(Model.from_db.__func__(model, "default", list(values), list(values.values())))
        state, their_state = ours.pop("_state"), theirs.pop("_state")
        assert (ours, state.db, state.adding) == (theirs, their_state.db, their_state.adding)


def test_a_constructed_row_is_what_djangos_constructor_makes():
    for model in (model for model in apps.get_models() if issubclass(model, Record)):
        assert not pre_init.has_listeners(model)
        assert not post_init.has_listeners(model)
        fields = [field for field in model._meta.concrete_fields if not field.generated]
        random = {field.attname: "same" for field in fields if field.get_default() != field.get_default()}
        parents = {field.name: field.related_model(pk=7) for field in fields if field.is_relation}
        for values in (random, random | parents, {field.attname: object() for field in fields}):
            ours, theirs = model(**values), model.__new__(model)
            Model.__init__(theirs, **values)
            assert vars(vars(ours).pop("_state")) == vars(vars(theirs).pop("_state"))
            assert vars(ours) == vars(theirs)
    assert GroupOrder().group_order_no != GroupOrder().group_order_no
    assert GroupOrder(pk=3).id == 3
    with pytest.raises(TypeError, match="colour"):
        GroupOrder(colour="red")


def test_a_reused_cursor_gives_each_statements_own_rows_and_is_seen_by_whoever_watches():
    assert undocumented.execute("SELECT %s", [1]).fetchone() == (1,)
    with CaptureQueriesContext(connection) as watched:
        assert [list(undocumented.execute("SELECT %s", [n]).fetchall()) for n in (2, 3)] == [[(2,)], [(3,)]]
    assert len(watched) == 2


@pytest.mark.mariadb
def test_foreign_keys_are_checked_again_after_an_insert_that_locked_no_parent():
    with undocumented.without_locking_parents():
        Wallet.objects.create(user_id=10**9)
    with pytest.raises(IntegrityError):
        Wallet.objects.create(user_id=10**9 + 1)


def test_an_error_dooms_the_transaction_even_if_it_is_caught():
    with transaction.atomic():
        with pytest.raises(IntegrityError), undocumented.doom_transaction_on_error():
            raise IntegrityError
        assert transaction.get_rollback()


@pytest.mark.django_db(transaction=True)
def test_a_reading_transaction_takes_no_write_lock_and_the_next_one_does():
    with CaptureQueriesContext(connection) as seen:
        with undocumented.atomic_without_write_lock():
            assert connection.in_atomic_block
        with transaction.atomic():
            pass
    second = "BEGIN IMMEDIATE" if connection.vendor == "sqlite" else "BEGIN"
    assert [query["sql"] for query in seen if "BEGIN" in query["sql"]] == ["BEGIN", second]


def test_a_join_is_noticed_but_a_foreign_key_or_a_subquery_is_none():
    assert undocumented.joins_other_tables(Sku.objects.filter(product__name="Rice"))
    assert undocumented.joins_other_tables(Sku.objects.select_related("product"))
    assert not undocumented.joins_other_tables(Sku.objects.filter(product=1))
    assert not undocumented.joins_other_tables(Sku.objects.filter(pk__in=Sku.objects.filter(product__name="Rice")))


def test_a_queryset_tells_its_annotations_and_its_order():
    rows = Sku.objects.annotate(twice=F("stock") * 2).order_by("-twice", "pk")
    assert [undocumented.is_annotation(rows, name) for name in ("twice", "stock")] == [True, False]
    assert undocumented.ordering(rows) == ("-twice", "pk")


def test_the_statement_of_exists_finds_what_exists_does():
    buyer = BuyerFactory()
    for name, found in ((buyer.username, True), ("nobody", False)):
        with connection.cursor() as cursor:
            cursor.execute(*undocumented.exists_statement(User.objects.filter(username=name)))
            assert (cursor.fetchone() is not None) == found
    with pytest.raises(EmptyResultSet):
        undocumented.exists_statement(User.objects.filter(pk__in=[]))


def test_a_managed_join_reaches_only_what_the_manager_gives():
    person = staff("operator")
    joined = User.objects.filter(pk=person.pk, grant__isnull=False)
    assert joined.exists()
    Grant.stored.update(valid_to=clock.now())
    assert (joined.exists(), Grant.stored.filter(user=person).exists()) == (False, True)


def test_no_other_module_makes_such_calls():
    calls = re.compile(r"\.query\.\w|get_db_converters|\.get_col\(|mark_for_rollback|ModelState|\.transaction_mode")
    assert [file.name for file in APPS.rglob("*.py") if calls.search(file.read_text())] == ["undocumented.py"]


def test_a_selection_says_whether_it_leaves_rows_out_and_gives_its_statement():
    everyone, buyer = User.objects.select_related("merchant"), BuyerFactory()
    one = everyone.filter(pk=buyer.pk)
    assert [undocumented.is_filtered(rows) for rows in (everyone, one, everyone.none())] == [False, True, True]
    with connection.cursor() as cursor:
        cursor.execute(*undocumented.statement(one.values("username")))
        assert list(cursor.fetchall()) == [(buyer.username,)]
    with pytest.raises(EmptyResultSet):
        undocumented.statement(everyone.none())


def test_a_connection_is_pinged_unless_it_has_just_answered(monkeypatch):
    pings, seconds = [], [0.0]
    monkeypatch.setattr(undocumented, "monotonic", lambda: seconds[0])
    monkeypatch.setattr(connections["default"], "is_usable", lambda: pings.append(seconds[0]) or True)
    undocumented.execute("SELECT 1", [])
    for seconds[0] in (0.5, undocumented.TRUSTED_SECONDS):
        connection.health_check_done = False  # As Django leaves it for a new request.
        undocumented.spare_the_ping()
        Sku.objects.exists()
    assert pings == [undocumented.TRUSTED_SECONDS]
