from apps.core.defaults import BusinessDefaults
from apps.core.scopes.grants import ALL, SCOPE_ROOTS

SCOPE_ROOTS.add(ALL, BusinessDefaults)
