from apps.accounts.belongings import BELONGINGS
from apps.cloud.settlement.belongings import UnpostedPayouts

BELONGINGS.add("payouts", UnpostedPayouts())
