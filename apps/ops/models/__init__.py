from apps.ops.models.health import UsedKey, WriteProbe
from apps.ops.models.upgrades import Upgrade

__all__ = ["Upgrade", "UsedKey", "WriteProbe"]
