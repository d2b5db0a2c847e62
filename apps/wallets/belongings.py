from django.db.models import Q

from apps.accounts.belongings import Belongings
from apps.accounts.models import User
from apps.wallets.models import MerchantWallet, Wallet, Withdrawal


class WalletMoney(Belongings):
    def held_for(self, user: User) -> bool:
        """For a merchant's staff, whether their merchant has."""
        if user.is_merchant_staff:
            owner = {"merchant": user.merchant_id}
            in_wallet = MerchantWallet.objects.filter(Q(balance__gt=0) | Q(locked__gt=0), **owner).exists()
        else:
            owner = {"user": user.pk}
            in_wallet = Wallet.objects.filter(balance__gt=0, **owner).exists()
        return in_wallet or Withdrawal.objects.filter(status__in=Withdrawal.OPEN, **owner).exists()
