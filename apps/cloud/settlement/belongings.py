from apps.accounts.belongings import Belongings
from apps.accounts.models import User
from apps.cloud.settlement.models import LedgerRow


class UnpostedPayouts(Belongings):
    def held_for(self, user: User) -> bool:
        return LedgerRow.objects.filter(user=user, ledger_status__in=LedgerRow.UNPOSTED).exists()
