"""Who sends this install's text messages. No provider can tell a repeat, so nothing here sends one twice."""

from abc import ABC, abstractmethod
from collections.abc import Mapping

from django.conf import settings
from django.utils.module_loading import import_string

from apps.core.demo_clock import is_playground
from apps.core.outside import UnavailableError, outside_call, require_no_transaction

TIMEOUT_SECONDS = 5
# By name, so that an install needs only the SDK that it uses.
CLASSES = {"aliyun": "apps.accounts.sms.aliyun.Aliyun", "tencent": "apps.accounts.sms.tencent.Tencent"}


class SmsError(Exception):
    """The message was not sent."""


class TooFrequentError(SmsError):
    """The provider has limits of its own for each number."""


class NotAskedError(SmsError):
    """The provider is being left alone after an outage."""


class NoAnswerError(Exception):
    """The message may or may not be on its way."""


class Sender(ABC):
    @abstractmethod
    def request(self, phone: str, template: str, values: Mapping[str, str]) -> str:
        """Gives the provider's id for the message. Raises `SmsError` only if the provider refused."""

    def send(self, phone: str, template: str, values: Mapping[str, str]) -> str:
        require_no_transaction()
        try:
            with outside_call("sms", TIMEOUT_SECONDS):
                return self.request(phone, template, values)
        except SmsError:
            raise
        except UnavailableError as error:
            raise NotAskedError(error.message) from None
        except Exception as error:
            # Only its kind: its text may have the request, and so the code.
            raise NoAnswerError(type(error).__name__) from None


class Play(Sender):
    """The demo's. It sends nothing."""

    def request(self, phone: str, template: str, values: Mapping[str, str]) -> str:
        return "demo"


def missing_settings() -> list[str]:
    unused = () if settings.SMS["PROVIDER"] == "tencent" else ("APP_ID",)
    return [f"SMS_{name}" for name, value in settings.SMS.items() if not value and name not in unused]


def is_configured() -> bool:
    return settings.SMS["PROVIDER"] in CLASSES and not missing_settings()


def sender() -> Sender | None:
    if is_configured():
        return import_string(CLASSES[settings.SMS["PROVIDER"]])()
    return Play() if is_playground() else None
