"""One person, one account. Journals never change hands, so only an account without dealings can be given up."""

from abc import ABC, abstractmethod

from django.utils.translation import gettext as _

from apps.accounts import resets, sign_in
from apps.accounts.models import AccountReset, User
from apps.core import errors
from apps.core.commands import Context
from apps.core.errors import BusinessError
from apps.core.history.audit import audited_values, write_audit
from apps.core.registry import Registry
from apps.core.types.fields import NextNumber


class Dealings(ABC):
    """What a later app has on record for a buyer."""

    @abstractmethod
    def exist(self, user: User) -> bool:
        """Whether anything of it must stay with this account for good, such as an order or a bill."""

    def hand_over(self, ctx: Context, old: User, new: User) -> None:  # noqa: B027
        """Move the rest, such as a cart. Both accounts are locked."""


DEALINGS: Registry[str, Dealings] = Registry("What ties a buyer to their account")


def has_dealings(user: User) -> bool:
    return any(kind.exist(user) for kind in DEALINGS.values())


def new_buyer(ctx: Context, prefix: str) -> User:
    """Without a password, and under a made-up name."""
    user = User(username=NextNumber(prefix)().lower(), date_joined=ctx.now)
    user.set_unusable_password()
    user.save()
    return user


def lock_both(ctx: Context, user_id: int, other_id: int | None) -> tuple[User, User | None]:
    locked = {user.pk: user for user in ctx.lock(User.objects.filter(pk__in={user_id, other_id or user_id}))}
    if not locked[user_id].is_active:
        raise errors.forbidden()
    return locked.pop(user_id), locked.get(other_id or 0)


def can_move(old: User, new: User) -> bool:
    """Whether every way into `old` can lead to `new` instead."""
    clash = old.wechat_identities.filter(kind__in=new.wechat_identities.values("kind")).exists()
    two_passwords = old.has_usable_password() and new.has_usable_password()
    return old.is_active and new.is_active and not (old.verified_phone or clash or two_passwords or has_dealings(old))


def join(ctx: Context, old: User, new: User) -> User:
    """Both are locked, and whoever asks has shown that both are theirs."""
    before = audited_values(old)
    username, has_password = old.username, old.has_usable_password()
    if has_password:
        new.password = old.password
        old.username = NextNumber("old")().lower()
    old.set_unusable_password()
    old.is_active, old.joined_into, old.verified_phone, old.phone = False, new, None, ""
    old.save()
    new.username, new.name = username if has_password else new.username, new.name or old.name
    new.save()
    old.wechat_identities.update(user=new)
    sign_in.revoke_tokens(old)
    for kind in DEALINGS.values():
        kind.hand_over(ctx, old, new)
    write_audit(ctx, old, before, audited_values(old))
    return new


def holder_of(phone: str) -> int | None:
    return User.objects.filter(verified_phone=phone).values_list("pk", flat=True).first()


def take_phone(ctx: Context, user_id: int, phone: str) -> User:
    """For a number that the buyer has just proved. Gives the account that they go on with."""
    user, holder = lock_both(ctx, user_id, holder_of(phone))
    if user.verified_phone == phone:
        return user
    if holder:
        if holder.verified_phone != phone:
            raise errors.version_conflict()
        if can_move(user, holder):
            return join(ctx, user, holder)
        # A number changes hands, so another way into its account may be a stranger's, and must not lead here.
        is_bare = not (holder.has_usable_password() or holder.wechat_identities.exists() or has_dealings(holder))
        if not (holder.is_active and is_bare):
            raise phone_taken()
        join(ctx, holder, user)
    if user.verified_phone:
        resets.note_reset(ctx, user, AccountReset.Kind.PHONE)
        sign_in.revoke_tokens(user)
        user.phone = phone
    resets.change_phone(ctx, user, phone)
    user.verified_phone = phone
    with errors.unless_taken(phone_taken()):
        user.save()
    return user


def phone_taken() -> BusinessError:
    message = _(
        "This phone number belongs to another account that is in use. Sign out and sign in with the number to use"
        " that account, or contact customer service."
    )
    return BusinessError("PHONE_TAKEN", message)
