from apps.console.models.health import UsedKey, WriteProbe
from apps.console.models.imports import ImportedRow
from apps.console.models.support import BuyerNote, GoodwillCredit
from apps.console.models.upgrades import Upgrade

__all__ = ["BuyerNote", "GoodwillCredit", "ImportedRow", "Upgrade", "UsedKey", "WriteProbe"]
