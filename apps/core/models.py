from apps.core.approvals.models import Approval
from apps.core.background.models import ConsumeLog, JobRun, OutboxEvent
from apps.core.dictionary.models import Term
from apps.core.freezes.models import Freeze
from apps.core.history.models import AuditLog, IdempotencyRecord, StateTransition
from apps.core.operations.models import Operation
from apps.core.platform import DemoClock, Platform
from apps.core.scopes.models import Grant
from apps.core.switches.models import Switch

__all__ = [
    "Approval",
    "AuditLog",
    "ConsumeLog",
    "DemoClock",
    "Freeze",
    "Grant",
    "IdempotencyRecord",
    "JobRun",
    "Operation",
    "OutboxEvent",
    "Platform",
    "StateTransition",
    "Switch",
    "Term",
]
