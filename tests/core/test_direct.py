import pytest
from django.db import IntegrityError, transaction

from apps.cloud.activities.models import Batch, PoolBalance
from apps.cloud.purchases.models import Purchase
from apps.core.records import direct
from apps.orders.models import GroupOrder
from tests.cloud import cycle
from tests.helpers import fresh

pytestmark = pytest.mark.django_db


def columns(row):
    return {field.attname: repr(getattr(row, field.attname)) for field in row._meta.concrete_fields}


def test_a_row_reads_as_it_does_through_the_orm():
    purchase = cycle.ordered(cycle.batch_on_sale())
    for row in (purchase, purchase.batch, purchase.user):
        [read] = direct.select(type(row), id=row.pk)
        assert columns(read) == columns(fresh(row))


def test_a_set_means_any_of_its_values_and_none_means_null():
    batch = cycle.batch_on_sale()
    cycle.batch_on_sale()
    codes = {"activity_available", "resale_sold"}
    assert {pool.pool_code for pool in direct.select(PoolBalance, batch_id=batch.pk, pool_code=codes)} == codes
    assert direct.select(PoolBalance, id=set()) == []
    assert len(direct.select(Batch, closed_at=None)) == 2
    assert direct.select(Batch, sale_end_at=None) == []


def test_a_column_that_was_left_out_is_read_when_needed_and_stored_when_assigned():
    batch = cycle.batch_on_sale()
    [narrow] = direct.select(Batch, only=("version",), id=batch.pk)
    assert "batch_no" not in vars(narrow)
    assert (narrow.batch_no, narrow.changes()) == (batch.batch_no, {})
    narrow.closed_at = batch.sale_end_at
    narrow.store(cycle.root())
    assert (fresh(batch).closed_at, fresh(batch).version) == (batch.sale_end_at, batch.version + 1)


def test_an_inserted_row_can_be_stored_again():
    group = cycle.ordered(cycle.batch_on_sale()).group_order
    assert fresh(group).expires_at == group.expires_at
    group.paid_at = group.expires_at
    group.store(cycle.root())
    assert GroupOrder.objects.values_list("paid_at", "version").get() == (group.expires_at, 2)


def test_an_update_counts_the_rows_that_matched():
    purchase = cycle.ordered(cycle.batch_on_sale())
    assert direct.update(Purchase, {"choice_version": 1}, id=purchase.pk, version=1) == 1
    assert direct.update(Purchase, {"choice_version": 5}, id=purchase.pk, version=2) == 0
    assert fresh(purchase).choice_version == 1


def test_a_refused_insert_dooms_its_transaction():
    group = cycle.ordered(cycle.batch_on_sale()).group_order
    with transaction.atomic():
        with pytest.raises(IntegrityError):
            group.insert()
        assert transaction.get_rollback()


def test_a_prepared_query_takes_each_calls_own_arguments():
    @direct.prepared()
    def on_sale(now, batch_id):
        return Batch.objects.filter(sale_start_at__lte=now, pk=batch_id, sale_end_at__gt=now, status="on_sale")

    batch = fresh(cycle.batch_on_sale())
    assert [columns(row) for row in on_sale(batch.sale_start_at, batch.pk)] == [columns(batch)]
    assert on_sale(batch.sale_end_at, batch.pk) == on_sale(batch.sale_start_at, batch.pk + 1) == []
    with pytest.raises(AssertionError, match="does not use its arguments as they are"):
        direct.prepared()(lambda pk: Batch.objects.filter(pk=pk + 100))(1)


def test_a_prepared_query_can_read_a_few_columns_and_the_rest_on_demand():
    batch = fresh(cycle.batch_on_sale())
    (row,) = direct.prepared("sale_end_at", "lot_id")(lambda pk: Batch.objects.filter(pk=pk))(batch.pk)
    assert "status" in row.get_deferred_fields()
    assert (row.sale_end_at, row.lot_id, row.status) == (batch.sale_end_at, batch.lot_id, batch.status)
