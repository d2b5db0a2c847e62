from apps.accounts.resets import BELONGINGS
from apps.wallets.queries import has_money

BELONGINGS["wallets"] = has_money
