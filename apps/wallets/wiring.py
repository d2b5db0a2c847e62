from apps.accounts.belongings import BELONGINGS
from apps.accounts.joining import DEALINGS
from apps.wallets.belongings import WalletMoney
from apps.wallets.dealings import WalletHistory

BELONGINGS.add("wallets", WalletMoney())
DEALINGS.add("wallets", WalletHistory())
