from apps.cloud.supply.admin import returns, supplies

__all__ = ["returns", "supplies"]
