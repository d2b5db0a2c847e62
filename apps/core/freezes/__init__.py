from apps.core.freezes.holds import frozen_ids, is_frozen, lift_freezes, place_freeze, require_unfrozen, without_frozen
from apps.core.freezes.models import Freeze

__all__ = ["Freeze", "frozen_ids", "is_frozen", "lift_freezes", "place_freeze", "require_unfrozen", "without_frozen"]
