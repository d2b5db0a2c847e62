from apps.accounts.belongings import BELONGINGS
from apps.wallets.belongings import WalletMoney

BELONGINGS.add("wallets", WalletMoney())
