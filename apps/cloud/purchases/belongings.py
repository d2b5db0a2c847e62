from apps.accounts.belongings import Belongings
from apps.accounts.models import User
from apps.cloud.purchases.models import Holding


class OpenHoldings(Belongings):
    def held_for(self, user: User) -> bool:
        return Holding.objects.filter(user=user).exclude(status=Holding.Status.COMPLETED).exists()
