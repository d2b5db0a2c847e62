"""WeChat's server API, for the mini-program and for the service account."""

import json
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import requests
from django.conf import settings
from django.core.cache import cache
from django.db.models import QuerySet

from apps.accounts.models import WeChatIdentity
from apps.core.outside import UnavailableError, outside_call, require_no_transaction
from apps.core.types import phone_numbers

TIMEOUT_SECONDS = 5
UNREACHABLE = -1  # Also WeChat's own code for "busy".
PLACEHOLDER_VISITOR = -2  # Not one of WeChat's codes.
STALE_TOKEN = (40001, 40014, 42001)
Kind = WeChatIdentity.Kind


class WeChatError(Exception):
    def __init__(self, code: int, message: str) -> None:
        super().__init__(f"errcode {code}: {message}")
        self.code = code


@dataclass(frozen=True)
class App:
    kind: str
    id: str
    secret: str = field(repr=False)

    @property
    def is_configured(self) -> bool:
        return bool(self.id and self.secret)

    @property
    def identities(self) -> QuerySet[WeChatIdentity]:
        return WeChatIdentity.objects.filter(kind=self.kind, app_id__in=(self.id, ""))

    def openid_of(self, user_id: int) -> str:
        return self.identities.filter(user=user_id).values_list("openid", flat=True).first() or ""

    def call(self, path: str, payload: dict[str, Any] | None = None, **query: str) -> dict[str, Any]:
        """A POST of `payload`, or else a GET."""
        try:
            return _request(path, payload, access_token=self._token(), **query)
        except WeChatError as error:
            if error.code not in STALE_TOKEN:
                raise
        cache.delete(f"wechat-token:{self.id}")
        return _request(path, payload, access_token=self._token(), **query)

    def _token(self) -> str:
        """A stable token: asking again from another process does not end the one in use."""
        token = cache.get(f"wechat-token:{self.id}")
        if token is None:
            claim = {"appid": self.id, "secret": self.secret, "grant_type": "client_credential"}
            reply = _request("/cgi-bin/stable_token", claim)
            token = reply["access_token"]
            cache.set(f"wechat-token:{self.id}", token, reply["expires_in"] - 60)
        return str(token)


class Visitor(NamedTuple):
    """Someone whom WeChat has vouched for."""

    app: App
    openid: str
    unionid: str = ""
    # They were signed in without being asked, which is when WeChat keeps the unionid back.
    is_silent: bool = False


def mini_program() -> App:
    return App(Kind.MINI_PROGRAM.value, settings.WECHAT_APP_ID, settings.WECHAT_APP_SECRET)


def service_account() -> App:
    return App(Kind.SERVICE_ACCOUNT.value, settings.WECHAT_SERVICE_APP_ID, settings.WECHAT_SERVICE_APP_SECRET)


def configured_apps() -> list[App]:
    return [app for app in (mini_program(), service_account()) if app.is_configured]


def identify(app: App, code: str) -> Visitor:
    """By a code from `wx.login`, or from the web sign-in. The reply's key or token goes no further than here."""
    claim = {"appid": app.id, "secret": app.secret, "grant_type": "authorization_code"}
    if app.kind == Kind.MINI_PROGRAM:
        reply = _request("/sns/jscode2session", None, **claim, js_code=code)
    else:
        reply = _request("/sns/oauth2/access_token", None, **claim, code=code)
    if reply.get("is_snapshotuser"):
        raise WeChatError(PLACEHOLDER_VISITOR, "a snapshot's visitor")
    return Visitor(app, reply["openid"], reply.get("unionid", ""), reply.get("scope") == "snsapi_base")


def unionid_of_follower(visitor: Visitor) -> str:
    """Empty for someone who does not follow the service account."""
    return str(visitor.app.call("/cgi-bin/user/info", openid=visitor.openid).get("unionid", ""))


def verified_phone(app: App, code: str) -> str:
    """The number behind a `getPhoneNumber` code. Mainland numbers carry no country code."""
    info = app.call("/wxa/business/getuserphonenumber", {"code": code})["phone_info"]
    country, number = str(info["countryCode"]), info["purePhoneNumber"]
    return phone_numbers.plain(str(number) if country == "86" else f"+{country}{number}")


def _request(path: str, payload: dict[str, Any] | None, **query: str) -> dict[str, Any]:
    require_no_transaction()
    # WeChat shows escaped Chinese to the buyer as it stands.
    body = None if payload is None else json.dumps(payload, ensure_ascii=False).encode()
    try:
        with outside_call("wechat-api", TIMEOUT_SECONDS):
            response = requests.request(
                "POST" if body else "GET",
                settings.WECHAT_API_URL + path,
                params=query,
                data=body,
                headers={"Content-Type": "application/json"},
                timeout=TIMEOUT_SECONDS,
            )
        response.raise_for_status()
        reply: dict[str, Any] = json.loads(response.content)
    except (requests.RequestException, UnavailableError, ValueError) as error:
        # Only its kind: the exception's text has the URL, and the URL has the secret.
        raise WeChatError(UNREACHABLE, type(error).__name__) from None
    if reply.get("errcode"):
        raise WeChatError(reply["errcode"], reply.get("errmsg", ""))
    return reply
