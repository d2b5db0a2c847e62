from collections import defaultdict

from django.db.models import F

from apps.core import clock
from apps.core.invariants import ONE, Problems, compare, invariant, scan, walk
from apps.farm.rights import capacity, refunding, rules
from apps.farm.rights.kinds import plan_model, right_models
from apps.farm.rights.models import Allocation, Right
from apps.orders.models import AfterSale, GroupOrder


@invariant
def entitlements_add_up() -> Problems:
    columns = "promised_qty remaining_qty on_the_way_qty delivered_qty refunded_unfulfilled_qty completed_at"
    for model in right_models().values():
        for right in walk(model.objects.all(), columns):
            total = right.remaining_qty + right.on_the_way_qty + right.delivered_qty + right.refunded_unfulfilled_qty
            yield from compare(right, promised_qty=total)
            if right.completed_at and (right.remaining_qty or right.on_the_way_qty):
                yield right, "is completed, but still owed output"


@invariant
def rights_follow_their_orders() -> Problems:
    """Paid when the order is, with refund bases that split what was paid."""
    unpaid = {GroupOrder.Status.UNPAID: Right.Status.UNPAID, GroupOrder.Status.CANCELLED: Right.Status.CANCELLED}
    columns = "status rule_snapshot service_refund_base_amount delivery_refund_base_amount payment paid"
    for model in right_models().values():
        rights = model.objects.annotate(payment=F("order__group_order__status"), paid=F("order_product__paid_amount"))
        for right in walk(rights, columns):
            service, delivery = rules.refund_bases(right.paid, right.rule_snapshot["service_rate"])
            yield from compare(right, service_refund_base_amount=service, delivery_refund_base_amount=delivery)
            if unpaid.get(right.payment) != (right.status if right.status in unpaid.values() else None):
                yield right, f"is {right.status}, but its order is {right.payment}"


@invariant
def rights_are_refunded_by_the_formula() -> Problems:
    for model in right_models().values():
        refunds = model.refunds.field.model.objects
        for refund in walk(refunds.exclude(amount=F("after_sale__amount"))):
            yield refund, "its after-sale request has another amount"
        granted = refunds.filter(after_sale__status__in=AfterSale.GRANTED)
        for page in scan(model.objects.annotate(paid_back=F("order__refunded_amount"))):
            quantity, days, amount = page.sums(granted, ("quantity", "unserved_days", "amount"), "right")
            held = page.totals(refunds.filter(after_sale__status__in=AfterSale.OPEN), "quantity", "right")
            for right in page:
                pk = right.pk
                yield from compare(
                    right,
                    refunded_unfulfilled_qty=quantity[pk],
                    unserved_days=days[pk],
                    refunded_unfulfilled_amount=amount[pk],
                    refund_pending_qty=held[pk],
                )
                if right.paid_back != (due := refunding.cumulative_due(right, quantity[pk], days[pk])):
                    yield right, f"its order was refunded {right.paid_back}, but {due} is due"


@invariant
def plans_are_not_oversold() -> Problems:
    for model in right_models().values():
        for page in scan(plan_model(model).objects.all(), "sale_capacity"):
            sold = page.totals(model.objects.filter(status__in=Right.PLACED), ONE, "plan")
            for plan in page:
                if sold[plan.pk] > plan.sale_capacity:
                    yield plan, f"has {sold[plan.pk]} orders, but a sale capacity of {plan.sale_capacity}"


@invariant
def assets_are_not_given_twice() -> Problems:
    """No plot, animal or breeding batch carries more than it has, at any moment."""
    for model in right_models().values():
        allocations = model.allocation_model()
        carried = defaultdict(list)
        for allocation in walk(allocations.live(clock.now()).select_related(*allocations.ASSETS)):
            carried[allocation.asset].append(capacity.use_of(allocation))
        for asset, uses in carried.items():
            if (most := rules.peak(uses)) > asset.capacity:
                yield asset, f"carries {float(most):g} at its peak, but has {float(asset.capacity):g}"
            if any(one.overlaps(other) for one in uses if one.exclusive for other in uses if other is not one):
                yield asset, "is given whole to one order, and also to another"


@invariant
def rights_in_their_term_hold_one_asset() -> Problems:
    for model in right_models().values():
        allocations = model.allocation_model().objects.filter(status__in=Allocation.HELD)
        for page in scan(model.objects.all(), "status current_allocation_id term_end_at"):
            of_right = page.grouped(allocations, "right_id", "end_at")
            for right in page:
                held = [(allocation.pk, allocation.end_at) for allocation in of_right[right.pk]]
                expected = [(right.current_allocation_id, right.term_end_at)] if right.status in Right.IN_TERM else []
                if held != expected:
                    yield right, f"is {right.status}, but its allocations and their ends are {held}"
