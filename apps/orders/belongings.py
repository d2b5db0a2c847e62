from apps.accounts.belongings import Belongings
from apps.accounts.models import User
from apps.orders.models import Order

Status = Order.Status


class OpenOrders(Belongings):
    def held_for(self, user: User) -> bool:
        """Their goods can still be sent elsewhere, or refunded to the balance."""
        under_way = (Status.PAID, Status.PENDING_SHIPMENT, Status.SHIPPED, Status.RECEIVED)
        return Order.objects.filter(user=user, status__in=under_way).exists()
