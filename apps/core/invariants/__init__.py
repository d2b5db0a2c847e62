from apps.core.invariants import history
from apps.core.invariants.registry import INVARIANTS, Problems, compare, invariant, recomputes, verify
from apps.core.invariants.scanning import Page, scan, walk
from apps.core.invariants.sums import ONE, totals

__all__ = [
    "INVARIANTS",
    "ONE",
    "Page",
    "Problems",
    "compare",
    "history",
    "invariant",
    "recomputes",
    "scan",
    "totals",
    "verify",
    "walk",
]
