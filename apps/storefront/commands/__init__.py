from apps.storefront.commands import bank
from apps.storefront.commands.agreements import give_consent, publish_privacy_policy, publish_terms
from apps.storefront.commands.closing import close_account
from apps.storefront.commands.merchants import record_licence

__all__ = ["bank", "close_account", "give_consent", "publish_privacy_policy", "publish_terms", "record_licence"]
