from apps.accounts.joining import Dealings
from apps.accounts.models import User


class PaymentAttempts(Dealings):
    def exist(self, user: User) -> bool:
        """Money can still arrive for one that was closed."""
        return user.payments.exists()
