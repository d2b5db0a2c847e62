from apps.catalog.admin import agriculture, freight, products

__all__ = ["agriculture", "freight", "products"]
