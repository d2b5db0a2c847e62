from apps.core.invariants import history
from apps.core.invariants.registry import INVARIANTS, Problems, compare, invariant, totals, verify

__all__ = ["INVARIANTS", "Problems", "compare", "history", "invariant", "totals", "verify"]
