from apps.core.records.base import Journal, Rank, Record, Versioned, store_all
from apps.core.records.steps import Step

__all__ = ["Journal", "Rank", "Record", "Step", "Versioned", "store_all"]
