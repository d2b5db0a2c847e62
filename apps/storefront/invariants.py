from django.db.models import Count, F, Max, Q

from apps.accounts.models import User
from apps.core.invariants import Problems, invariant, walk
from apps.core.records.personal import emptied, of_closed_accounts, personal_tables
from apps.orders.models import Address
from apps.storefront.models import Agreement, Banner, Consent


@invariant
def closed_accounts_name_nobody() -> Problems:
    if not of_closed_accounts(User).exists():
        return
    for model in personal_tables():
        nothing = emptied(model)
        for row in walk(of_closed_accounts(model)):
            if kept := [name for name, empty in nothing.items() if getattr(row, name) != empty]:
                yield row, f"its account is closed, but it keeps {', '.join(kept)}"
    for address in walk(of_closed_accounts(Address)):
        yield address, "its account is closed"
    ways_in = Q(is_active=True) | Q(wechat_identities__isnull=False) | ~Q(password__startswith="!")
    for user in walk(of_closed_accounts(User).filter(ways_in).distinct()):
        yield user, "is closed, but can still be signed in to"


@invariant
def agreements_are_numbered_and_came_before_consent() -> Problems:
    for kind in Agreement.objects.values("kind").annotate(count=Count("pk"), last=Max("edition")):
        if kind["count"] != kind["last"]:
            yield Agreement.objects.filter(kind=kind["kind"]).latest("edition"), "an earlier version is missing"
    for consent in walk(Consent.objects.filter(created_at__lt=F("agreement__created_at"))):
        yield consent, "it was given before its agreement was published"


@invariant
def banners_open_one_thing() -> Problems:
    for banner in walk(Banner.objects.all()):
        if sum(getattr(banner, f"{name}_id") is not None for name in Banner.TARGETS) != 1:
            yield banner, "it does not open exactly one product, sale or plan"
