import pytest

from tests.notifications.providers import MailServer, serving
from tests.payments.fixtures import set_up_wechat


@pytest.fixture
def mail(settings):
    with serving(MailServer) as server:
        settings.EMAIL_URL = f"smtp://127.0.0.1:{server.port}"
        settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
        settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", server.port
        settings.EMAIL_USE_TLS = settings.EMAIL_USE_SSL = False
        settings.EMAIL_HOST_USER = ""
        yield server


@pytest.fixture
def wechat(settings, loopback):
    return set_up_wechat(settings, loopback, service_account=False)
