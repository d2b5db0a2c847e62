from apps.core.approvals.models import Approval
from apps.core.background.models import ConsumeLog, JobRun, Mark, OutboxEvent
from apps.core.defaults import BusinessDefaults
from apps.core.demo_clock import DemoClock
from apps.core.dictionary.models import Term
from apps.core.freezes.models import Freeze
from apps.core.history.models import AuditLog, IdempotencyRecord, StateTransition
from apps.core.lists.models import SavedView
from apps.core.operations.models import ColumnChoice, Operation
from apps.core.scopes.models import Grant
from apps.core.switches.models import Switch

__all__ = [
    "Approval",
    "AuditLog",
    "BusinessDefaults",
    "ColumnChoice",
    "ConsumeLog",
    "DemoClock",
    "Freeze",
    "Grant",
    "IdempotencyRecord",
    "JobRun",
    "Mark",
    "Operation",
    "OutboxEvent",
    "SavedView",
    "StateTransition",
    "Switch",
    "Term",
]
