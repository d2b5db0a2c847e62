from apps.storefront.models.agreements import Agreement, Consent
from apps.storefront.models.banners import Banner
from apps.storefront.models.site import ShopSettings

__all__ = ["Agreement", "Banner", "Consent", "ShopSettings"]
