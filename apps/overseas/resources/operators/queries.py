from django.db.models import QuerySet

from apps.accounts.authority import holds_duties_of
from apps.accounts.models import AccountReset, ServiceScope, User
from apps.overseas.resources.models import OverseasWarehouse

OPERATOR_DUTIES = ("warehouse", "warehouse_lead")


def duties_at(warehouse: OverseasWarehouse) -> QuerySet[ServiceScope]:
    """Those given on this warehouse itself. A duty on the whole platform is not a supervisor's to take away."""
    return ServiceScope.objects.filter(
        **ServiceScope.columns_for(warehouse), duty_code__in=OPERATOR_DUTIES, status=ServiceScope.Status.ENABLED
    )


def may_reset(actor: User, operator: User) -> bool:
    """Only an account that was set up for warehouse work, and has never worked outside the actor's warehouses.

    Whoever set it up must have given it its first duty. Else assigning an unused account would be a way to take it.
    """
    duties = list(operator.duties.order_by("pk"))
    if not (operator.is_active and duties) or any(duty.duty_code not in OPERATOR_DUTIES for duty in duties):
        return False
    set_up = operator.resets.filter(kind=AccountReset.Kind.SET_UP, made_by=duties[0].created_by_id)
    return set_up.exists() and holds_duties_of(actor, operator)
