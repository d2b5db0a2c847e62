"""The providers. Each sends one log row and gives the provider's id for it."""

import smtplib
from collections.abc import Callable
from email.utils import parseaddr
from urllib.parse import urljoin

from django.conf import settings
from django.core.mail import EmailMessage
from django.utils.crypto import salted_hmac
from django.utils.translation import gettext as _

from apps.accounts.commands.emails import confirmation_path
from apps.accounts.wechat import client as wechat
from apps.notifications.models import NotificationLog

NOT_SUBSCRIBED = 43101
# A wrong openid, template id, page or keyword.
WECHAT_REFUSALS = (40003, 40037, 41030, 47003)


class UnwantedError(Exception):
    """The receiver takes no messages this way. Nothing is wrong."""


class RefusedError(Exception):
    """This message was refused, and would be again."""


class DeferredError(Exception):
    """This message may be accepted later."""


class OutageError(DeferredError):
    """No message would get through now."""


def send_email(log: NotificationLog) -> str:
    address, body = log.content_snapshot.get("email") or log.receiver.confirmed_email, log.body
    if not (settings.EMAIL_URL and address):
        raise UnwantedError(_("There is no confirmed email address, or email is switched off."))
    if origin := log.content_snapshot.get("confirm_at"):
        # Not in the log, which staff can read.
        body += f"\n\n{urljoin(origin, confirmation_path(log.receiver_id, address))}"
    # The same on every attempt, so that a mailbox can merge a repeat after a lost reply.
    token = salted_hmac("message-id", f"{log.pk}:{log.business_key}", algorithm="sha256").hexdigest()[:32]
    message_id = f"<{token}@{parseaddr(settings.DEFAULT_FROM_EMAIL)[1].rpartition('@')[2]}>"
    headers = {"Message-ID": message_id, "Auto-Submitted": "auto-generated"}
    try:
        EmailMessage(log.title, body, to=[address], headers=headers).send()
    except smtplib.SMTPRecipientsRefused as error:
        raise _smtp_verdict(*next(iter(error.recipients.values()))) from None
    except smtplib.SMTPDataError as error:
        raise _smtp_verdict(error.smtp_code, error.smtp_error) from None
    except OSError as error:
        raise OutageError(f"{type(error).__name__}: {error}") from None
    except ValueError as error:
        raise RefusedError(error) from None
    return message_id


def _smtp_verdict(code: int, reply: bytes | str) -> Exception:
    return (RefusedError if code >= 500 else DeferredError)(f"SMTP {code}: {reply!r}")


def send_wechat(log: NotificationLog) -> str:
    identity = getattr(log.receiver, "wechat", None)
    if not (wechat.is_configured() and identity):
        raise UnwantedError(_("No WeChat account is linked, or the mini-program is switched off."))
    request = {name: value for name, value in log.content_snapshot["request"].items() if value}
    try:
        reply = wechat.call("/cgi-bin/message/subscribe/send", {**request, "touser": identity.openid})
    except wechat.WeChatError as error:
        if error.code == NOT_SUBSCRIBED:
            raise UnwantedError(_("The buyer has not subscribed to this message.")) from None
        if error.code == wechat.UNREACHABLE:
            raise OutageError(error) from None
        raise (RefusedError if error.code in WECHAT_REFUSALS else DeferredError)(error) from None
    return str(reply.get("msgid", ""))


SENDERS: dict[str, Callable[[NotificationLog], str]] = {
    NotificationLog.Channel.EMAIL: send_email,
    NotificationLog.Channel.WECHAT: send_wechat,
}
