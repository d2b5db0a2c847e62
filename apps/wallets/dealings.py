from apps.accounts.joining import Dealings
from apps.accounts.models import User
from apps.wallets.models import Bill, TopUp


class WalletHistory(Dealings):
    def exist(self, user: User) -> bool:
        return Bill.objects.filter(wallet__user=user).exists() or TopUp.objects.filter(user=user).exists()
