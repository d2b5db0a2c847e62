from apps.farm.production.commands.planning import plan_planting, plan_rearing, replan_batch
from apps.farm.production.commands.records import record_task, revise_record, submit_record, write_record
from apps.farm.production.commands.review import (
    approve_and_publish_record,
    approve_record,
    publish_record,
    reject_record,
    withdraw_record,
)
from apps.farm.production.commands.running import (
    cancel_batch,
    complete_batch,
    count_livestock,
    flag_batch,
    pause_batch,
    resume_batch,
    set_stage,
    start_batch,
)
from apps.farm.production.commands.schedules import assign_schedule, end_schedule, issue_next_task
from apps.farm.production.commands.tasks import (
    amend_task,
    assign_task,
    cancel_task,
    complete_task,
    issue_task,
    issue_zone_task,
    mark_overdue,
)

__all__ = [
    "amend_task",
    "approve_and_publish_record",
    "approve_record",
    "assign_schedule",
    "assign_task",
    "cancel_batch",
    "cancel_task",
    "complete_batch",
    "complete_task",
    "count_livestock",
    "end_schedule",
    "flag_batch",
    "issue_next_task",
    "issue_task",
    "issue_zone_task",
    "mark_overdue",
    "pause_batch",
    "plan_planting",
    "plan_rearing",
    "publish_record",
    "record_task",
    "reject_record",
    "replan_batch",
    "resume_batch",
    "revise_record",
    "set_stage",
    "start_batch",
    "submit_record",
    "withdraw_record",
    "write_record",
]
