from datetime import datetime
from itertools import permutations
from typing import Any

from django.contrib.auth.models import AbstractUser, Group
from django.core.exceptions import ValidationError
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from apps.accounts import usernames
from apps.accounts.models.resets import AccountReset
from apps.core import phones
from apps.core.records import Rank, Versioned
from apps.core.records.tracked import Tracked
from apps.core.scopes.declaration import Scope
from apps.core.scopes.filter import scoped
from apps.core.scopes.grants import Held, grants_now
from apps.core.scopes.keys import ActingKey
from apps.core.scopes.permissions import HeldOnRoots
from apps.core.types.fields import KeyField, NumberField, RateField
from apps.core.types.phone_numbers import PhoneField


class Merchant(Versioned):
    merchant_no = NumberField(_("merchant no."), prefix="MC")
    name = models.CharField(_("name"), max_length=100, unique=True)
    contact_name = models.CharField(_("contact"), max_length=50, blank=True)
    contact_phone = PhoneField(_("phone"), blank=True)
    address = models.CharField(_("address"), max_length=255, blank=True)
    introduction = models.TextField(_("introduction for buyers"), max_length=1000, blank=True)
    licence_name = models.CharField(_("name on the business licence"), max_length=100, blank=True, editable=False)
    licence_no = models.CharField(_("unified social credit code"), max_length=18, blank=True, editable=False)
    licence_image = models.CharField(_("business licence"), max_length=500, blank=True, editable=False)
    licence_ends_at = models.DateTimeField(_("licence no longer valid from"), null=True, editable=False)
    commission_rate = RateField(_("commission"), default=0, help_text=_("The platform's share of normal shop orders."))
    # True or null, so that a plain unique key allows only one.
    is_platform = models.BooleanField(_("the platform itself"), null=True, unique=True, editable=False)
    is_active = models.BooleanField(_("enabled"), default=True)

    scope = Scope("shop", "cloud", "finance", merchant="pk")

    class Meta:
        verbose_name = _("merchant")
        verbose_name_plural = _("merchants")
        default_permissions = ("view", "add", "change")

    def __str__(self) -> str:
        return self.name

    def clean(self) -> None:
        if self.is_platform and not self.is_active:
            raise ValidationError(_("The platform's own merchant cannot be disabled: it sells the consigned goods."))

    @classmethod
    def platform(cls) -> "Merchant":
        """The owner of resale SKUs and bought-back stock."""
        return cls.objects.get_or_create(is_platform=True, defaults={"name": "平台自营"})[0]


class User(Tracked, AbstractUser):
    class Kind(models.TextChoices):
        BUYER = "buyer", _("Buyer")
        PLATFORM = "platform", _("Platform staff")
        MERCHANT = "merchant", _("Merchant staff")
        SERVICE = "service", _("Service staff")

    first_name = last_name = None  # type: ignore[assignment]
    # The same for every spelling of the username. Null where an older account has it: that one needs its exact name.
    username_key = KeyField(max_length=usernames.LENGTH, null=True, unique=True, editable=False)
    name = models.CharField(_("display name"), max_length=50, blank=True)
    phone = PhoneField(_("phone"), blank=True, db_index=True)
    verified_phone = PhoneField(_("verified phone"), null=True, unique=True, editable=False)
    # Where email goes. It stays until a new `email` is confirmed.
    confirmed_email = models.EmailField(_("confirmed email address"), blank=True, editable=False)
    # Raised to end every admin session for good.
    session_epoch = models.PositiveIntegerField(default=0, editable=False)
    kind = models.CharField(_("account type"), max_length=16, choices=Kind, default=Kind.BUYER)
    merchant = models.ForeignKey(Merchant, models.PROTECT, null=True, blank=True, verbose_name=_("merchant"))
    # An unused account ends like this when its owner turns out to have another.
    joined_into = models.ForeignKey(
        "self", models.PROTECT, null=True, editable=False, related_name="+", verbose_name=_("joined into")
    )
    closed_at = models.DateTimeField(_("closed by its owner at"), null=True, editable=False)

    scope = Scope("system", "shop", "finance", owner="pk", merchant="merchant")
    personal_fields = ("name", "phone", "verified_phone", "email", "confirmed_email")
    renamed_on_closing = ("username",)
    lock_rank = Rank.USER
    secret_fields = ("password", "is_staff", "session_epoch", "username_key")
    # Set for the length of a request that came with an API key. It is not stored.
    acting_key: ActingKey | None = None
    grants_read: list[Held] | None = None

    class Meta:
        verbose_name = _("account")
        verbose_name_plural = _("accounts")
        default_permissions = ("view",)
        permissions = [
            ("manage_buyer", _("Disable accounts and give them reset links")),
            ("manage_staff", _("Create staff accounts and set their roles")),
            ("see_phones", _("See whole phone numbers")),
        ]
        constraints = [
            models.CheckConstraint(
                name="merchant_staff_have_a_merchant", condition=~Q(kind="merchant") | Q(merchant__isnull=False)
            )
        ]

    def __str__(self) -> str:
        """It labels the account for every viewer, and many usernames are phone numbers."""
        known_as = self.name or self.verified_phone
        return phones.mask_name(f"{known_as} ({self.username})" if known_as else self.username)

    def save(self, *args: Any, **kwargs: Any) -> None:
        if self.is_superuser or (self.is_staff and self.is_buyer):
            self.kind = self.Kind.PLATFORM
        self.is_staff = self.kind == self.Kind.PLATFORM
        if self._state.adding or "username" in self.changes():
            self.username_key = usernames.key(self.username)
        super().save(*args, **kwargs)

    @classmethod
    def named(cls, typed: str) -> "User | None":
        """By a username in any spelling, or else a verified phone. An exact match wins."""
        name, key = usernames.tidied(typed), usernames.key(typed)
        found = cls.objects.filter(Q(username__in={typed, name}) | Q(username_key=key) | Q(verified_phone=key))
        return min(
            found,
            key=lambda user: (user.username != typed, user.username != name, user.username_key != key),
            default=None,
        )

    @classmethod
    def is_taken(cls, username: str) -> bool:
        """A verified phone counts too, since its owner signs in under it."""
        key = usernames.key(username)
        return cls.objects.filter(Q(username__iexact=username) | Q(username_key=key) | Q(verified_phone=key)).exists()

    @property
    def is_buyer(self) -> bool:
        return self.kind == self.Kind.BUYER

    @property
    def is_merchant_staff(self) -> bool:
        return self.kind == self.Kind.MERCHANT

    @property
    def is_service(self) -> bool:
        return self.kind == self.Kind.SERVICE

    @property
    def _guardian_perms_cache(self) -> HeldOnRoots:
        """Where guardian's checker looks, under GUARDIAN_AUTO_PREFETCH."""
        return HeldOnRoots(self)

    def read_grants_once(self) -> None:
        """For one request that changes nothing. A page asks what its reader may see dozens of times."""
        if not (self.is_superuser or self.merchant_id):
            self.grants_read = grants_now(self)

    def has_perm(self, perm: str, obj: Any = None) -> bool:
        """A key's limits are applied here, since no backend is asked about a superuser."""
        if self.acting_key is None:
            return super().has_perm(perm, obj)
        if not (self.acting_key.allows(perm) and super().has_perm(perm)):
            return False
        return obj is None or scoped(self, type(obj)._default_manager.filter(pk=obj.pk)).exists()

    def in_one_hand_with(self, other_id: int, now: datetime) -> datetime | None:
        """Until when one person may be signing in to both accounts."""
        pair = {self.pk, other_id}
        held = AccountReset.objects.filter(user__in=pair, holds_until__gt=now, made_by__isnull=False)
        resets = list(held.exclude(kind=AccountReset.Kind.PHONE))
        ends = [reset.holds_until for reset in resets if {reset.user_id, reset.made_by_id} == pair]
        # An owner sets up both the clerk and the reviewer on the first day, so that alone holds nothing.
        ends += [
            min(one.holds_until, other.holds_until)
            for one, other in permutations(resets, 2)
            if one.user_id != other.user_id
            and one.made_by_id == other.made_by_id
            and one.kind != AccountReset.Kind.SET_UP
        ]
        return max(ends, default=None)

    def _get_session_auth_hash(self, secret: str | None = None) -> str:
        """Django calls this for the current key and for each fallback."""
        return f"{super()._get_session_auth_hash(secret)}:{self.session_epoch}"  # type: ignore[misc]

    def get_full_name(self) -> str:
        return self.name or self.username

    get_short_name = get_full_name


class Role(Group):
    """What a person may do. The ready-made ones come from fixtures and are named by code."""

    # The only ones that a merchant can give. The first includes the others.
    FOR_MERCHANTS = {
        "merchant": _("Merchant's manager"),
        "merchant_goods": _("Merchant's goods and supplies"),
        "merchant_shipping": _("Merchant's shipping and after-sales"),
        "merchant_finance": _("Merchant's bookkeeping"),
    }
    READY_MADE = {
        "operator": _("Operator"),
        "warehouse": _("Warehouse keeper"),
        "overseas": _("Overseas warehouse supervisor"),
        "finance": _("Finance clerk"),
        "reviewer": _("Reviewer"),
        "support": _("Customer service"),
        "system": _("System administrator"),
        **FOR_MERCHANTS,
    }

    class Meta:
        proxy = True
        verbose_name = _("role")
        verbose_name_plural = _("roles")
        default_permissions = ()

    def __str__(self) -> str:
        return str(self.READY_MADE.get(self.name, self.name))
