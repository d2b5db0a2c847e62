import pytest

from apps.notifications.models import NotificationLog
from tests.factories import BuyerFactory
from tests.helpers import Corruption, assert_named
from tests.notifications.letters import tell

CORRUPTIONS = [
    Corruption("messages_are_sent_or_still_due", NotificationLog, {"sent_at": None}),
    Corruption("messages_are_sent_or_still_due", NotificationLog, {"status": "pending", "sent_at": None}),
    Corruption("messages_reach_an_inbox", NotificationLog, {"receiver_id": 10**9}),
    Corruption("messages_reach_an_inbox", NotificationLog, {"channel": "email"}),
]


@pytest.mark.parametrize("corruption", CORRUPTIONS, ids=str)
def test_a_corrupted_row_is_named(db, corruption):
    tell(BuyerFactory())
    assert_named(corruption)
