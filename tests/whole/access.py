"""Reads access.txt, and makes one account for each of its roles."""

import re
from collections import defaultdict
from pathlib import Path

from django.contrib.auth.models import Permission

from apps.accounts.models import User
from apps.accounts.service.commands import grant_duty
from apps.core.scopes.duties import DUTIES
from apps.overseas.resources.models import OverseasWarehouse
from tests.factories import BuyerFactory, FarmFactory, MerchantFactory, staff
from tests.helpers import by
from tests.portal.merchants import colleague
from tests.roles import SELLERS, STAFF

GROUPS = {
    "nobody": set(),
    "buyers": {"buyer", "stranger"},
    "service": {"field", "pda", "desk", "elsewhere"},
    "staff": STAFF,
    "office": STAFF | {"unscoped"},
    "sellers": set(SELLERS),
    "merchants": {*SELLERS, "rival"},
}
GROUPS["signed-in"] = set().union(*GROUPS.values())
GROUPS["anyone"] = ROLES = GROUPS["signed-in"] | {"anonymous"}


def expand(word):
    if not (braces := re.search(r"\{([^{}]*)\}", word)):
        return {word}
    return set().union(*(expand(word.replace(braces[0], part, 1)) for part in braces[1].split(",")))


def read():
    """Heading -> entry -> roles."""
    text = re.sub(r"(?m)^#.*\n", "", Path(__file__).with_suffix(".txt").read_text()).replace("\n    ", " ")
    table = defaultdict(dict)
    for line in filter(None, text.splitlines()):
        if line.startswith("["):
            entries = table[line.strip("[]")]
            continue
        who, words = line.split(": ")
        roles = set().union(*(GROUPS.get(name, {name}) for name in who.split()))
        assert roles <= ROLES, line
        for entry in set().union(*map(expand, words.split())):
            assert entry not in entries, f"{entry} is in two lines"
            entries[entry] = roles
    return table


TABLE = read()
# "METHOD /route", or "/route" for all its methods.
ROUTES = {
    f"{method} /{heading}{route.removeprefix('/')}".strip(): roles
    for heading, entries in TABLE.items()
    if heading.endswith("/") or not heading
    for entry, roles in entries.items()
    for method, _colon, route in [entry.rpartition(":")]
}


def accounts():
    """Each role but `anonymous`. `buyer` and the sellers are the demo's first; a test may put the owner there."""
    demo = User.objects.in_bulk(["buyer", "field", "pda", "desk", "merchant"], field_name="username")
    merchant = demo.pop("merchant").merchant
    unscoped, elsewhere = staff(domains=[]), BuyerFactory(kind="service")
    unscoped.user_permissions.set(Permission.objects.all())
    farm, abroad = FarmFactory(), OverseasWarehouse.objects.create(code="NEW1", name="Another warehouse")
    places = {"overseas": abroad, "shop": MerchantFactory()}
    for code, duty in DUTIES.items():
        grant_duty(by(None), elsewhere, duty_code=code, root=places.get(duty.domains[0], farm))
    return {
        **demo,
        **{role: staff(role) for role in STAFF},
        **{name: colleague(merchant, role) for name, role in SELLERS.items()},
        "stranger": BuyerFactory(),
        "rival": colleague(MerchantFactory()),
        "unscoped": unscoped,
        "elsewhere": elsewhere,
    }
