from apps.payments.commands.top_ups import TOP_UP, TOP_UP_PURPOSE
from apps.payments.purposes import PURPOSES

PURPOSES[TOP_UP] = TOP_UP_PURPOSE
