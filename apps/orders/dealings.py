from apps.accounts.joining import Dealings
from apps.accounts.models import User
from apps.core.commands import Context
from apps.orders.commands.addresses import MAX_ADDRESSES
from apps.orders.commands.cart import MAX_LINES
from apps.orders.models import Address, CartLine, GroupOrder, UserCoupon


class Shopping(Dealings):
    def exist(self, user: User) -> bool:
        return GroupOrder.objects.filter(user=user).exists() or UserCoupon.objects.filter(user=user).exists()

    def hand_over(self, ctx: Context, old: User, new: User) -> None:
        """As many as fit, newest first. The rows keep their ids, so a checkout that was under way can go on."""
        cart, book = CartLine.objects.filter(user=new), Address.objects.filter(user=new)
        lines = CartLine.objects.filter(user=old).exclude(sku__in=cart.values("sku")).order_by("-pk")
        moved = list(lines.values_list("pk", flat=True)[: max(0, MAX_LINES - cart.count())])
        CartLine.objects.filter(pk__in=moved).update(user=new)
        addresses = Address.objects.filter(user=old).order_by("-pk")
        moved = list(addresses.values_list("pk", flat=True)[: max(0, MAX_ADDRESSES - book.count())])
        Address.objects.filter(pk__in=moved).update(user=new, **({"is_default": False} if book.exists() else {}))
