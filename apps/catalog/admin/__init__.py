from apps.catalog.admin import freight, products

__all__ = ["freight", "products"]
