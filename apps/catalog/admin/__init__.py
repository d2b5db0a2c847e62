from apps.catalog.admin import agriculture, categories, freight, lots, products

__all__ = ["agriculture", "categories", "freight", "lots", "products"]
