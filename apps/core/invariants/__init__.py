from apps.core.invariants import history
from apps.core.invariants.registry import INVARIANTS, Problems, compare, invariant, recomputes, totals, verify

__all__ = ["INVARIANTS", "Problems", "compare", "history", "invariant", "recomputes", "totals", "verify"]
