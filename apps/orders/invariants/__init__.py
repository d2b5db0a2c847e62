from apps.orders.invariants import orders, refunds

__all__ = ["orders", "refunds"]
