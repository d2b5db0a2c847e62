from collections.abc import Collection
from typing import Any, TypeVar

from apps.core.commands import Context
from apps.core.records.bulk import among
from apps.wallets.models import MerchantWallet, Wallet

W = TypeVar("W", Wallet, MerchantWallet)


def lock_wallets(ctx: Context, model: type[W], owner_ids: Collection[int]) -> dict[int, W]:
    """By their owners' ids. Someone who has no wallet yet gets one."""
    owner = "user_id" if model is Wallet else "merchant_id"
    only: dict[str, Any] = {owner: set(owner_ids)}
    if len(owner_ids) == 1 and (found := ctx.lock_where(model, **only)):
        return {getattr(found[0], owner): found[0]}
    wallets = model.objects.filter(**{f"{owner}__in": among(owner_ids)})
    known = dict(wallets.values_list(owner, "pk"))
    if missing := sorted(set(owner_ids) - known.keys()):
        model.objects.bulk_create([model(**{owner: pk}) for pk in missing], ignore_conflicts=True)
        known = dict(wallets.values_list(owner, "pk"))
    # By primary key, so that every transaction meets the rows in the same order.
    return {getattr(wallet, owner): wallet for wallet in ctx.lock(model.objects.filter(pk__in=among(known.values())))}
