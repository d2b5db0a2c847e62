"""One notice to every holder of a large batch: about the batch, and about a record of each one's own."""

import time

from apps.accounts.models import User
from apps.core.commands import Context, transact
from apps.core.records import bulk
from apps.notifications.letters import Letter, post
from apps.notifications.models import NotificationLog
from apps.notifications.registry import NOTICES

HOLDERS = 100_000
LIMIT_SECONDS = 30
VALUES = {"goods": "赣南脐橙 / 5 kg 礼盒", "batch_no": "CB0001"}


def run():
    bulk.insert(User, [{"username": f"holder{number}", "password": "!"} for number in range(HOLDERS)])
    first = User.objects.earliest("pk")
    for what, subject in (("one record", lambda user: first), ("a record each", lambda user: user)):
        letters = (Letter(user.pk, subject(user), VALUES, what) for user in bulk.each(User.objects.only("pk")))
        before, started = NotificationLog.objects.count(), time.perf_counter()
        transact(Context(), lambda ctx, letters=letters: post(ctx, NOTICES["batch.closed"], letters))
        seconds = time.perf_counter() - started
        assert NotificationLog.objects.count() - before == HOLDERS
        yield (
            f"{HOLDERS:,} inbox messages about {what} (under {LIMIT_SECONDS} s)",
            f"{seconds:.1f} s",
            seconds < LIMIT_SECONDS,
        )
