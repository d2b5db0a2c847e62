from apps.accounts.joining import DEALINGS
from apps.payments.dealings import PaymentAttempts
from apps.payments.purposes import PAYMENT_PURPOSES
from apps.payments.top_ups import TOP_UP, TopUpPurpose

PAYMENT_PURPOSES.add(TOP_UP, TopUpPurpose())
DEALINGS.add("payments", PaymentAttempts())
