"""SMS codes: they expire, work once, and are limited by number, by sender's address and by a daily total."""

import logging
import secrets
from datetime import datetime, timedelta
from math import ceil

from django.conf import settings
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from apps.accounts.models import SmsCode
from apps.accounts.sms import senders
from apps.core.clock import day_start
from apps.core.commands import Context, transact
from apps.core.defaults import BusinessDefaults
from apps.core.errors import BusinessError
from apps.core.keys import hashes

logger = logging.getLogger(__name__)
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)
DIGITS, LIFE, MAX_WRONG_TRIES = 6, 5 * MINUTE, 5
FOR_ONE_NUMBER = {MINUTE: 1, HOUR: 5, DAY: 10}


def _digests(phone: str, code: str) -> list[str]:
    return hashes("sms code", f"{phone}:{code}")


def sent_today(now: datetime) -> int:
    return SmsCode.objects.filter(created_at__gte=day_start(now)).count()


def _wait(sent: QuerySet[SmsCode], limit: int, period: timedelta, now: datetime) -> int:
    """The seconds until fewer than `limit` of them are within `period`."""
    moments = sent.filter(created_at__gt=now - period).order_by("-created_at").values_list("created_at", flat=True)
    return max((ceil((at + period - now).total_seconds()) for at in moments[limit - 1 : limit]), default=0)


def _too_soon(code: str, cause: str, seconds: int) -> BusinessError:
    if seconds <= 120:
        when = _("Try again in %(seconds)s seconds.") % {"seconds": seconds}
    else:
        when = _("Try again in %(minutes)s minutes.") % {"minutes": ceil(seconds / 60)}
    return BusinessError(code, f"{cause} {when}", status=429, details={"retry_after": seconds})


def _require_within_limits(now: datetime, phone: str, address: str) -> None:
    own = SmsCode.objects.filter(phone=phone)
    if seconds := max(_wait(own, limit, period, now) for period, limit in FOR_ONE_NUMBER.items()):
        cause = _("A code was sent to this number a moment ago.")
        if seconds > MINUTE.seconds:
            cause = _("Too many codes were sent to this number.")
        raise _too_soon("SMS_TOO_SOON", cause, seconds)
    from_here = SmsCode.objects.filter(sender_address=address)
    if seconds := _wait(from_here, settings.SMS_CODES_AN_HOUR_FROM_ONE_ADDRESS, HOUR, now):
        raise _too_soon("SMS_ADDRESS_LIMIT", _("Too many codes were asked for from your network."), seconds)
    if sent_today(now) >= settings.SMS_CODES_A_DAY:
        logger.error("SMS_CODES_A_DAY is used up")
        message = _("The shop can send no more codes today. Sign in another way, or try again tomorrow.")
        raise BusinessError("SMS_DAILY_LIMIT", message, status=429)


def send(ctx: Context, phone: str, address: str) -> str | None:
    """Gives the code only in the demo, where nothing is sent."""
    sender = senders.sender()
    if sender is None:
        raise BusinessError("SMS_NOT_CONFIGURED", _("This shop sends no text messages. Sign in with a password."))
    code = f"{secrets.randbelow(10**DIGITS):0{DIGITS}}"

    def record(ctx: Context) -> SmsCode:
        ctx.lock_row(BusinessDefaults, BusinessDefaults.load().pk)  # One at a time, which keeps every count true.
        _require_within_limits(ctx.now, phone, address)
        facts = {"sender_address": address, "created_at": ctx.now, "expires_at": ctx.now + LIFE}
        return SmsCode.objects.create(phone=phone, digest=_digests(phone, code)[0], **facts)

    _require_within_limits(ctx.now, phone, address)  # So that a flood does not queue for the lock.
    row = transact(ctx, record)
    try:
        sender.send(phone, settings.SMS["CODE_TEMPLATE"], {"code": code})
    except senders.NoAnswerError as error:
        logger.warning("The SMS provider did not answer: %s", error)
        message = _("The code may not have been sent. If none comes within a minute, ask for another.")
        raise BusinessError("SMS_UNCERTAIN", message, status=424, details={"retry_after": MINUTE.seconds}) from None
    except senders.SmsError as error:
        row.delete()
        if isinstance(error, senders.TooFrequentError):
            message = _("This number has had too many text messages. Try again later, or sign in another way.")
            raise BusinessError("SMS_TOO_SOON", message, status=429) from None
        logger.warning("An SMS code was not sent: %s", error)
        message = _("The code could not be sent. Check the number and try again, or sign in another way.")
        raise BusinessError("SMS_UNAVAILABLE", message, status=424) from None
    return code if isinstance(sender, senders.Play) else None


def _live(phone: str, now: datetime) -> QuerySet[SmsCode]:
    return SmsCode.objects.filter(phone=phone, used_at=None, expires_at__gt=now, wrong_tries__lt=MAX_WRONG_TRIES)


def _stale() -> BusinessError:
    message = _("This code has expired, was used, or was mistyped too often. Ask for a new one.")
    return BusinessError("SMS_CODE_EXPIRED", message, status=400)


def check(ctx: Context, phone: str, code: str) -> SmsCode:
    """Commits a wrong try, so call it before the command that will `spend` the code. A late, earlier code works too."""

    digests = _digests(phone, code)

    def judge(ctx: Context) -> SmsCode | BusinessError:
        if not (live := ctx.lock(_live(phone, ctx.now))):
            return _stale()
        if right := [row for row in live if row.digest in digests]:
            return right[0]
        SmsCode.objects.filter(pk__in=[row.pk for row in live]).update(wrong_tries=F("wrong_tries") + 1)
        return BusinessError("WRONG_SMS_CODE", _("This is not the code that was sent. Check it again."), status=400)

    if isinstance(verdict := transact(ctx, judge), BusinessError):
        raise verdict
    return verdict


def spend(ctx: Context, code: SmsCode) -> str:
    """Ends all of its number's codes, unless the command is refused. Gives the number."""
    unused = [row.pk for row in ctx.lock(SmsCode.objects.filter(phone=code.phone, used_at=None))]
    if code.pk not in unused:
        raise _stale()
    SmsCode.objects.filter(pk__in=unused).update(used_at=ctx.now)
    return code.phone
