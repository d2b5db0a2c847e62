from dataclasses import dataclass

from django.contrib.admin.utils import prepare_lookup_value
from django.db.models import Q
from django_stubs_ext import StrOrPromise

from apps.core import clock

# As the value of a queue's lookup: the moment at which the queue is read.
NOW = "now"


@dataclass(frozen=True)
class Queue:
    """Work that waits for people with `perm`, shown on the home page. `lookups` filter the list."""

    label: StrOrPromise
    perm: str
    lookups: dict[str, str]
    # Failures: shown only while there are any.
    alarm: bool = False
    # Past its deadline. Like failures, shown only while there are any.
    overdue: bool = False
    # Its count is among today's figures, at the top of the home page, for all who may see its list.
    leads_home: bool = False
    # A buyer has paid or asked, and waits for this.
    buyer_waits: bool = False
    # Someone else prepared these. The list of requests for a second person leads here too.
    second_person: bool = False

    @property
    def urgency(self) -> tuple[bool, ...]:
        return self.alarm, self.overdue, self.buyer_waits, self.second_person

    def condition(self) -> Q:
        values = {
            name: clock.now() if value == NOW else prepare_lookup_value(name, value, ",")
            for name, value in self.lookups.items()
        }
        return Q(**values)
