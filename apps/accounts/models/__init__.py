from apps.accounts.models.people import AdminScope, Merchant, Role, User, phone_number
from apps.accounts.models.service import ServiceProfile, ServiceScope

__all__ = ["AdminScope", "Merchant", "Role", "ServiceProfile", "ServiceScope", "User", "phone_number"]
