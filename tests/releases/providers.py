"""A refund that WeChat closed, a mini-program's payment and its buyer, as the first release stored them."""

from django.db import connection

from apps.accounts.wechat.client import mini_program
from apps.payments.models import Refund, ShippingUpload

COLUMNS = {"payments_refund.closed_by_provider", "payments_refund.accepted_at"}


def _first(query):
    with connection.cursor() as cursor:
        cursor.execute(query)
        return cursor.fetchone()[0]


def add_cases():
    refund = _first("SELECT MIN(id) FROM payments_refund WHERE status = 'manual_required'")
    payment = _first("SELECT MIN(id) FROM payments_payment WHERE purpose = 'top_up' AND accepted")
    buyer = _first(f"SELECT user_id FROM payments_payment WHERE id = {payment}")
    with connection.cursor() as cursor:
        cursor.execute(
            f"UPDATE payments_refund SET closed_by_provider = 1, accepted_at = created_at WHERE id = {refund}"
        )
        cursor.execute(f"UPDATE payments_payment SET method = 'wechat_mini' WHERE id = {payment}")
        cursor.execute(
            "INSERT INTO accounts_wechatidentity (created_at, openid, unionid, user_id)"
            f" VALUES ('2026-01-01 00:00:00', 'o-earlier', '', {buyer})"
        )
    return refund, payment, buyer


def assert_carried_over(refund, payment, buyer):
    (closed,) = Refund.objects.filter(closed_count=1)
    assert (closed.pk, closed.provider_no, closed.accepted_at) == (refund, f"{closed.refund_no}_1", None)
    assert list(ShippingUpload.objects.values_list("payment", "status")) == [(payment, "waiting")]
    assert mini_program().openid_of(buyer) == "o-earlier"
    mini_program().identities.delete()  # The release's own totals were counted without it.
