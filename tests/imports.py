"""A spreadsheet's way through its preview and its confirmation."""

from apps.core.operations.commands import confirm_import, start_import
from apps.core.operations.models import Operation
from tests.factories import superuser
from tests.helpers import by, everything, fresh, refused, run_jobs

KEY = {"request_key": "0" * 32}
BOOKKEEPING = ("Operation", "Attachment", "AuditLog", "IdempotencyRecord", "JobRun", "Session", "User")


def worked():
    """The newest operation, once a worker has done it."""
    run_jobs()
    return Operation.objects.filter(requested_by_id__isnull=False).latest("pk")


def preview(model, content, user=None, options=""):
    data = content.encode() if isinstance(content, str) else content
    start_import(by(user or superuser()), model=model, content=data, options=options)
    return worked()


def confirmed(previewed, user=None):
    assert previewed.status == "succeeded", previewed.error_message
    confirm_import(by(user or superuser()), previewed)
    return worked()


def imported(model, content, user=None, options=""):
    return confirmed(preview(model, content, user, options), user).result_summary


def problems(model, content, user=None, options=""):
    user = user or superuser()
    run_jobs()
    before = everything(*BOOKKEEPING)
    operation = preview(model, content, user, options)
    assert (operation.status, everything(*BOOKKEEPING)) == ("failed", before)
    with refused("ILLEGAL_STATE"):
        confirm_import(by(user), fresh(operation))
    return operation.error_message
