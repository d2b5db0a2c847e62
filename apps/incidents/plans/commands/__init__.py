from apps.incidents.plans.commands.answers import accept_remedy, decline_remedy, insist_on_refund, time_out_remedy
from apps.incidents.plans.commands.drafting import ADD, discard_plan, draft_plan, remove_remedy
from apps.incidents.plans.commands.review import approve_plan, reject_plan, submit_plan
from apps.incidents.plans.commands.steps import retry_step, run_step

__all__ = [
    "ADD",
    "accept_remedy",
    "approve_plan",
    "decline_remedy",
    "discard_plan",
    "draft_plan",
    "insist_on_refund",
    "reject_plan",
    "remove_remedy",
    "retry_step",
    "run_step",
    "submit_plan",
    "time_out_remedy",
]
