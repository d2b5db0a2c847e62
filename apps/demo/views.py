from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render

from apps.core.commands import Context
from apps.core.demo_clock import is_playground
from apps.demo.play_provider import PlayDriver
from apps.payments.commands import take_payment_callback
from apps.payments.models import Payment


def play_cashier(request: HttpRequest, number: str) -> HttpResponse:
    """In place of a provider's page, which also asks for nothing but the payment's own address."""
    if not is_playground():
        raise Http404
    payment = get_object_or_404(
        Payment.objects.exclude(launched_at=None), payment_no=number, account=PlayDriver.account
    )
    ctx = Context.from_request(request, "callback", actor=None)
    if payment.status == Payment.Status.PENDING and ctx.now < payment.close_at:
        if request.method != "POST":
            return render(request, "demo/cashier.html", {"payment": payment})
        take_payment_callback(ctx, payment, report=PlayDriver(payment.provider).book(number, payment.amount, ctx.now))
    return redirect("shop-cashier", payment.pk)
