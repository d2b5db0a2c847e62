from apps.accounts.service.commands import grant_duty
from apps.cloud.purchases.pickup.commands import verify_pickup
from apps.cloud.purchases.pickup.vouchers import voucher_code
from tests.cloud.cycle import root
from tests.factories import BuyerFactory
from tests.helpers import Api, fresh


def clerk(point):
    user = BuyerFactory(kind="service")
    grant_duty(root(), user, duty_code="pickup", root=point)
    return user


def field_api(user):
    return Api(user, "/api/field/v1/")


def hand_over(pickup, quantity, ctx=None):
    verify_pickup(ctx or root(), pickup, voucher_code=voucher_code(fresh(pickup)), quantity=quantity)
    return pickup.verifications.latest("pk")


def statuses(pickup):
    pickup = fresh(pickup)
    return pickup.status, pickup.cloud_order_item.status, pickup.cloud_order_item.order.status
