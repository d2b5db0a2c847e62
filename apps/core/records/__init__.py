from apps.core.records.base import Journal, Rank, Record, Versioned, hidden_fields, store_all
from apps.core.records.transitions import Transition

__all__ = ["Journal", "Rank", "Record", "Transition", "Versioned", "hidden_fields", "store_all"]
