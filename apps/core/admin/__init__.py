from apps.core.admin import system
from apps.core.admin.master import MasterAdmin
from apps.core.admin.records import Queue, RecordAdmin

__all__ = ["MasterAdmin", "Queue", "RecordAdmin", "system"]
