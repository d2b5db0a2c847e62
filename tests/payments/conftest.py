import pytest

from apps.payments.purposes import PAYMENT_PURPOSES
from tests.payments import tabs
from tests.payments.fixtures import gateway  # noqa: F401


@pytest.fixture(autouse=True)
def tab_purpose(monkeypatch):
    monkeypatch.setitem(PAYMENT_PURPOSES.entries, "tab", tabs.TabPurpose())


@pytest.fixture(params=["wechat_qr", "alipay_qr"])
def method(request):
    """One of each provider."""
    return request.param


@pytest.fixture
def provider(gateway, method):  # noqa: F811
    return getattr(gateway, method.split("_")[0])
