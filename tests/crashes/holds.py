"""Each stops a worker in the middle of a job, and gives that worker and the job's run."""

from apps.core.models import JobRun
from tests.helpers import fresh


def run_of(job):
    """Of its lanes, the one that began first."""
    return JobRun.objects.filter(job_name=job, running_job__isnull=False).earliest("pk")


def assert_taken_over_and_finished(run):
    assert (fresh(run).status, fresh(run).failed_count) == ("succeeded", 0)
    assert fresh(run).retry_count > run.retry_count


def hold_a_posting(stack, business):
    """A worker has written the holders' bills, and not committed them."""
    stack.arm("posting")
    business.start_settlement()
    return stack.holder("posting"), run_of("settlement.post")


def hold_an_operation(stack, business):
    """A worker has committed the first row of a bulk action, and not noted that."""
    stack.arm("row of an operation")
    operation = business.start_operation()
    worker = stack.holder("row of an operation")
    assert (fresh(operation).status, fresh(operation).progress_done) == ("running", 0)
    return worker, run_of("core.run_operations")


def hold_a_consumer(stack, business):
    """A consumer has done its work, and not committed it."""
    stack.arm("consumer")
    return stack.holder("consumer"), run_of("core.deliver_events")
