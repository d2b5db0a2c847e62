from apps.core.commands import command
from apps.farm.adoption.models import AdoptionPlan
from apps.farm.rights.commands import plans as shared

EDIT = "adoption.change_adoptionplan"

publish_plan = command("ADOPTION_PLAN_PUBLISH", perm=EDIT, target=AdoptionPlan, **shared.PUBLISH)(shared.publish_plan)
withdraw_plan = command("ADOPTION_PLAN_WITHDRAW", perm=EDIT, target=AdoptionPlan, **shared.WITHDRAW)(
    shared.withdraw_plan
)
change_capacity = command("ADOPTION_PLAN_CAPACITY", perm=EDIT, target=AdoptionPlan, **shared.CHANGE_CAPACITY)(
    shared.change_capacity
)
set_plan_cover = command("ADOPTION_PLAN_PICTURE", perm=EDIT, target=AdoptionPlan, **shared.SET_COVER)(
    shared.set_plan_cover
)
