"""Finds the staff to tell."""

from django.db import models

from apps.accounts.models import Merchant, User


def _who_may(perm: str, row: models.Model, **who: object) -> list[int]:
    """By the check that guards the record itself, so that a message shows nobody what is outside their scope."""
    return [user.pk for user in User.objects.filter(is_active=True, **who).order_by("pk") if user.has_perm(perm, row)]


def platform_staff(perm: str, row: models.Model) -> list[int]:
    return _who_may(perm, row, kind__in=[User.Kind.PLATFORM, User.Kind.SERVICE])


def merchant_staff(merchant: Merchant, perm: str, row: models.Model) -> list[int]:
    """The platform's own goods are its staff's concern."""
    if merchant.is_platform:
        return platform_staff(perm, row)
    return _who_may(perm, row, kind=User.Kind.MERCHANT, merchant=merchant)
