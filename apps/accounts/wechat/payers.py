"""WeChat Pay needs the openid of whoever holds the phone, who need not be linked to the account that pays."""

from django.core import signing

from apps.accounts.wechat.client import Visitor, service_account


def _signer() -> signing.Signer:
    return signing.Signer(salt=f"wechat payer {service_account().id}")


def ticket(visitor: Visitor) -> str:
    """It signs nobody in."""
    return _signer().sign(visitor.openid)


def openid_in(ticket: str) -> str:
    try:
        return _signer().unsign(ticket)
    except signing.BadSignature:
        return ""
