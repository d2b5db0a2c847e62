from apps.console.warnings import HOME_WARNINGS
from apps.core.switches.state import SWITCH_GUARDS
from apps.ops.health.secret_keys import ChangedSecretKey
from apps.ops.upgrades.guards import UnverifiedUpgrade

HOME_WARNINGS.add("secret key", ChangedSecretKey())
SWITCH_GUARDS.add("upgrade", UnverifiedUpgrade())
