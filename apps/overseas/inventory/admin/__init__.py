from apps.overseas.inventory.admin import inbound, outbound, stock

__all__ = ["inbound", "outbound", "stock"]
