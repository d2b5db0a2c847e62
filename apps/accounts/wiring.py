from apps.accounts.models import Merchant
from apps.core.scopes.grants import SCOPE_ROOTS

SCOPE_ROOTS.add("merchant", Merchant)
