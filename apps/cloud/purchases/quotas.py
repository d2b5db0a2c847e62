from apps.cloud.purchases.models import Purchase, UserQuota
from apps.core.commands import Context


def lock_quota(ctx: Context, purchase: Purchase) -> UserQuota:
    """Before the batch, whose lock then need not cover the work on it."""
    (quota,) = ctx.lock_where(UserQuota, activity_sku_id=purchase.activity_sku_id, user_id=purchase.user_id)
    return quota
