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
from apps.accounts.sms import senders as sms
from apps.accounts.wechat import client as wechat
from apps.notifications import keywords
from apps.notifications.models import NotificationLog

# The buyer declined, or does not follow the service account.
NOT_SUBSCRIBED = (43101, 43004)
# A wrong openid, template id, page or keyword.
WECHAT_REFUSALS = (40003, 40037, 41030, 47003)


class UnwantedError(Exception):
    """The receiver takes no messages this way. Nothing is wrong."""


class RefusedError(Exception):
    """This message would be refused again, or must not be repeated. Only a person sends it once more."""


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


def _send_through(app: wechat.App, path: str, log: NotificationLog, **more: str) -> str:
    request = {name: value for name, value in log.content_snapshot["request"].items() if value}
    openid = request.get("touser") or app.openid_of(log.receiver_id)
    if not (app.is_configured and openid):
        raise UnwantedError(_("No WeChat account is linked, or WeChat is switched off here."))
    if problem := keywords.unsuited(request["data"]):
        raise RefusedError(problem)
    try:
        reply = app.call(path, {**request, **more, "touser": openid})
    except wechat.WeChatError as error:
        if error.code in NOT_SUBSCRIBED:
            raise UnwantedError(_("The buyer has not subscribed to this message.")) from None
        if error.code == wechat.UNREACHABLE:
            raise OutageError(error) from None
        raise (RefusedError if error.code in WECHAT_REFUSALS else DeferredError)(error) from None
    return str(reply.get("msgid", ""))


def send_by_mini_program(log: NotificationLog) -> str:
    build = settings.WECHAT_MINI_STATE
    return _send_through(wechat.mini_program(), "/cgi-bin/message/subscribe/send", log, miniprogram_state=build)


def send_by_service_account(log: NotificationLog) -> str:
    """WeChat drops a prompt repeat that has the same `client_msg_id`."""
    return _send_through(wechat.service_account(), "/cgi-bin/message/template/send", log, client_msg_id=str(log.pk))


def send_sms(log: NotificationLog) -> str:
    request, sender = log.content_snapshot["request"], sms.sender()
    phone = request["phone"] or log.receiver.verified_phone
    if not (sender and phone):
        raise UnwantedError(_("There is no verified phone, or SMS is switched off."))
    try:
        return sender.send(phone, request["template_id"], dict(request["values"]))
    except sms.NotAskedError as error:
        raise OutageError(error) from None
    except sms.TooFrequentError as error:
        raise DeferredError(error) from None
    except sms.SmsError as error:
        raise RefusedError(error) from None
    except sms.NoAnswerError:
        raise RefusedError(_("The SMS provider did not answer. The message may or may not have arrived.")) from None


SENDERS: dict[str, Callable[[NotificationLog], str]] = {
    NotificationLog.Channel.EMAIL: send_email,
    NotificationLog.Channel.WECHAT: send_by_mini_program,
    NotificationLog.Channel.SERVICE_ACCOUNT: send_by_service_account,
    NotificationLog.Channel.SMS: send_sms,
}
