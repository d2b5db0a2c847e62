from apps.core.freezes.bans import BANS
from apps.incidents.recall.ban import RecalledGoods
from apps.incidents.resales import FrozenResales

BANS.add("frozen resales", FrozenResales())
BANS.add("recall", RecalledGoods())
