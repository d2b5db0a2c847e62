"""What one letter says on each channel that reaches its receiver."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple
from urllib.parse import quote

from django.conf import settings
from django.db import models
from django.urls import reverse

from apps.accounts.models import User
from apps.accounts.sms import senders
from apps.accounts.wechat.client import configured_apps, mini_program, service_account
from apps.core.records.bulk import among
from apps.core.types.phone_numbers import is_mobile
from apps.notifications import keywords, wording
from apps.notifications.models import NotificationLog, Template
from apps.notifications.registry import NOTICES

Channel = NotificationLog.Channel
Content = dict[str, Any]
SITES = {User.Kind.PLATFORM: "admin", User.Kind.MERCHANT: "merchant"}


@dataclass(frozen=True)
class Letter:
    """A person gets a notice once for each record that it is about, and each `occasion`."""

    user_id: int
    about: models.Model
    values: Mapping[str, object]
    occasion: str = ""
    # These three are in place of the account's own. `openids` is by the kind of identity.
    email: str = ""
    phone: str = ""
    openids: Mapping[str, str] = field(default_factory=dict)
    # The site's address, if the email is to carry the link that confirms `email`.
    confirm_at: str = ""

    @property
    def key(self) -> str:
        return f"{self.about._meta.label_lower}:{self.about.pk}:{self.occasion}".rstrip(":")


class Worded(NamedTuple):
    values: dict[str, str]
    title: str
    body: str


def people(template: Template, user_ids: Collection[int]) -> dict[int, Any]:
    """Each account with the addresses at which this install can reach it."""
    accounts = User.objects.filter(pk__in=among(user_ids)).values(
        "pk", "kind", "is_active", "closed_at", "confirmed_email", "verified_phone"
    )
    texts = bool(template.sms_template_id and senders.sender())
    found: dict[int, Any] = {account["pk"]: {**account, "texts": texts, "openids": {}} for account in accounts}
    for app in configured_apps() if template.wechat_template_id or template.service_template_id else ():
        for user_id, openid in app.identities.filter(user__in=user_ids).values_list("user", "openid"):
            found[user_id]["openids"][app.kind] = openid
    return found


def word(template: Template, letter: Letter) -> Worded:
    values = {name: wording.as_text(letter.values[name]) for name in template.placeholders}
    title, body = wording.one_line(wording.fill(template.title, values)), wording.fill(template.body, values).strip()
    return Worded(values, title, body)


def contents(template: Template, letter: Letter, worded: Worded, person: Any) -> Iterator[tuple[Channel, Content]]:
    values, title, body = worded
    yield Channel.INBOX, {"title": title, "body": body}
    protective = NOTICES[template.code].protective
    if not (template.is_active and (person["is_active"] or protective)):
        return
    if template.by_email and settings.EMAIL_URL and (letter.email or person["confirmed_email"]):
        if settings.PUBLIC_URL and not protective and (site := SITES.get(person["kind"])):
            opts = letter.about._meta
            body += f"\n\n{settings.PUBLIC_URL}/{site}/{opts.app_label}/{opts.model_name}/{letter.about.pk}/"
        fixed = {"email": letter.email, "confirm_at": letter.confirm_at} if letter.email else {}
        yield Channel.EMAIL, {"title": title, "body": body, **fixed}
    if not (template.wechat_template_id or template.service_template_id or template.sms_template_id):
        return
    if request := _for_mini_program(template, values, _addressee(letter, person, mini_program().kind)):
        yield Channel.WECHAT, {"title": title, "request": request}
    sms = _for_sms(template, values, letter, person)
    if request := _for_service_account(template, values, _addressee(letter, person, service_account().kind)):
        # A protective notice goes every way, since any one of them may now be a stranger's.
        otherwise, sms = (None, sms) if protective else (sms, None)
        yield Channel.SERVICE_ACCOUNT, {"title": title, "request": request, "otherwise": otherwise}
    if sms:
        yield Channel.SMS, {"title": title, "request": sms}


def _addressee(letter: Letter, person: Any, kind: str) -> Content | None:
    """Empty for the account's own, which is looked up when the message is sent."""
    if openid := letter.openids.get(kind):
        return {"touser": openid}
    return {} if kind in person["openids"] else None


def _for_mini_program(template: Template, values: Mapping[str, str], to: Content | None) -> Content | None:
    if to is None or not template.wechat_template_id:
        return None
    page = wording.fill(template.wechat_page, {name: quote(text, safe="") for name, text in values.items()})
    data = keywords.wechat_data(template.wechat_keywords, values)
    return {**to, "template_id": template.wechat_template_id, "page": page, "data": data}


def _for_service_account(template: Template, values: Mapping[str, str], to: Content | None) -> Content | None:
    if to is None or not template.service_template_id:
        return None
    url = settings.PUBLIC_URL and f"{settings.PUBLIC_URL}{reverse('shop')}#/messages"
    data = keywords.wechat_data(template.service_keywords, values)
    return {**to, "template_id": template.service_template_id, "url": url, "data": data}


def _for_sms(template: Template, values: Mapping[str, str], letter: Letter, person: Any) -> Content | None:
    if not (person["texts"] and is_mobile(letter.phone or person["verified_phone"] or "")):
        return None
    variables = keywords.sms_values(template.sms_variables, values)
    return {"phone": letter.phone, "template_id": template.sms_template_id, "values": variables}
