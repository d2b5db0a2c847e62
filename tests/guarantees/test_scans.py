"""What the jobs' own queries cost on a large database. Their work is left out, so each test finds the same rows."""

from dataclasses import replace

import pytest
from django.apps import apps
from django.db import connection

from apps.core import clock
from apps.core.background.jobs import JOBS, run_job
from apps.core.background.models import JobRun
from apps.farm.harvest.models import OutputBatch
from tests.factories import staff
from tests.guarantees import years
from tests.helpers import signed_in
from tests.reading import rows_read

pytestmark = [pytest.mark.mariadb, pytest.mark.django_db]


@pytest.fixture(scope="module", autouse=True)
def large_database(the_demo, django_db_blocker):
    with django_db_blocker.unblock(), the_demo():
        years.pass_years()
        yield


def queries_of(action):
    seen = []

    def record(execute, sql, params, many, context):
        if sql.startswith("SELECT"):
            seen.append((sql, params))
        return execute(sql, params, many, context)

    with connection.execute_wrapper(record):
        action()
    return seen


def job_queries(name):
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(JOBS.entries, name, replace(JOBS[name], work=lambda *args, **options: None))
        return queries_of(lambda: run_job(name, clock.now()))


def indexes_used(queries, model, column):
    """By each query that filters the table on that column, unless it asks for one row by its id."""
    table, used = model._meta.db_table, []
    with connection.cursor() as cursor:
        for sql, params in queries:
            condition = sql.partition(f" FROM `{table}`")[2]
            if f"`{table}`.`{column}`" in condition and f"`{table}`.`id` = %s" not in condition:
                cursor.execute(f"EXPLAIN {sql}", params)
                names = [description[0] for description in cursor.description]
                steps = [dict(zip(names, step, strict=True)) for step in cursor.fetchall()]
                used += [step["key"] for step in steps if step["table"] == table]
    return used


def rows_read_by(sql, params):
    with connection.cursor() as cursor:
        return rows_read(lambda: cursor.execute(sql, params))


@pytest.mark.parametrize("scan", years.SCANS, ids=str)
def test_a_job_finds_what_is_due_by_its_index(scan):
    """Both to see whether there is work and to fetch it. Near the table's end, its cursor is the shorter way."""
    used = indexes_used(job_queries(scan.job), apps.get_model(scan.model), scan.deadline)
    assert used[:2] == [scan.index] * 2


def test_a_job_finds_its_unfinished_run_by_its_index():
    assert set(indexes_used(job_queries("core.deliver_events"), JobRun, "status")) == {"idx_job_unsettled"}


def test_the_home_page_finds_output_to_allocate_by_its_index():
    client = signed_in(staff("operator"))
    # One statement counts all the queues, and others among them read this table too.
    assert "idx_output_available" in indexes_used(queries_of(lambda: client.get("/admin/")), OutputBatch, "status")


def test_no_job_reads_through_finished_business():
    """A query may read the rows that wait, and what they point to. That is less than a whole table."""
    heavy = {
        name: (count, sql)
        for name in JOBS
        for sql, params in job_queries(name)
        if (count := rows_read_by(sql, params)) >= years.ROWS * 0.75
    }
    assert heavy == {}
