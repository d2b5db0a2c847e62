from apps.console.models.imports import ImportedRow
from apps.console.models.support import BuyerNote, GoodwillCredit

__all__ = ["BuyerNote", "GoodwillCredit", "ImportedRow"]
