import logging

from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from django.views.decorators.http import require_POST

from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.payments import commands, drivers, outcomes
from apps.payments.drivers.base import BadCallbackError, OnlineDriver, Report, State
from apps.payments.models import Discrepancy, Payment, Refund

logger = logging.getLogger(__name__)


@csrf_exempt
@require_POST
def callback(request: HttpRequest, provider: str) -> HttpResponse:
    """A provider's notice. Any answer but success makes it send the notice again."""
    driver = drivers.online_drivers().get(provider)
    if driver is None:
        raise Http404
    try:
        report = driver.read_callback(request.headers, request.body)
    except BadCallbackError as error:
        logger.warning("A %s callback was refused: %.200r", provider, str(error))
        return driver.answer_callback("invalid callback")
    try:
        believed = _record(Context.from_request(request, "callback", actor=None), driver, report)
    except BusinessError as error:
        logger.warning("The callback for %s was not recorded: %s", report.number, error)
        return driver.answer_callback(error.code)
    return driver.answer_callback("" if believed else "differs from our records")


def _record(ctx: Context, driver: OnlineDriver, report: Report) -> bool:
    payments = Payment.objects.filter(provider=driver.provider, account=driver.account)
    if report.is_refund:
        if refund := Refund.objects.filter(refund_no=Refund.number_in(report.number), payment__in=payments).first():
            return not commands.take_refund_callback(ctx, refund, report=report)
    elif payment := payments.filter(payment_no=report.number).first():
        return not commands.take_payment_callback(ctx, payment, report=report)
    if report.state == State.DONE:
        outcomes.flag(driver.provider, Discrepancy.Kind.NOT_OURS, report)
    return False
