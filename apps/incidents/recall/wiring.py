from apps.incidents.closing import CLOSING_CHECKS
from apps.incidents.recall.closing import RecallUnderWay

CLOSING_CHECKS.add("recall", RecallUnderWay())
