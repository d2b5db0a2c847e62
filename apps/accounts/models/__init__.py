from apps.accounts.models.people import Merchant, Role, User
from apps.accounts.models.resets import AccountReset
from apps.accounts.models.scopes import AdminScope
from apps.accounts.models.service import ServiceProfile, ServiceScope
from apps.accounts.models.sms import SmsCode
from apps.accounts.models.two_step import Authenticator
from apps.accounts.models.wechat import WeChatIdentity

__all__ = [
    "AccountReset",
    "AdminScope",
    "Authenticator",
    "Merchant",
    "Role",
    "ServiceProfile",
    "ServiceScope",
    "SmsCode",
    "User",
    "WeChatIdentity",
]
