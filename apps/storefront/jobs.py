from typing import Any

from apps.accounts.models import User
from apps.core.background.outbox import consumer
from apps.core.commands import Context
from apps.storefront.erasing import erase_events, erase_records


@consumer("account.closed", "storefront.finish_erasing")
def finish_erasing(ctx: Context, user: User, payload: dict[str, Any]) -> bool:
    # Once more, for what was on its way while the account was closed, such as a message.
    erase_records(user)
    erase_events(user)
    return True
