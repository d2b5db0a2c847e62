from collections import Counter, defaultdict

from django.db import migrations
from django.db.models import Q, Sum


def _taken(state, units, order):
    """Which parts of a hold go when nobody said: the first in `order` for as long as it lasts, then the next."""
    taken = Counter()
    for part in order:
        taken[part] = min(units - taken.total(), state[part])
    return taken


def tell_damaged_from_missing(registry, schema_editor):
    """Replays the holds. Posting held damaged units and a short pick missing ones; a hold by hand said neither."""
    flows = registry.get_model("inventory", "Flow")._base_manager.using(schema_editor.connection.alias)
    positions = registry.get_model("inventory", "Position").objects.using(schema_editor.connection.alias)
    states, carried = defaultdict(Counter), {}
    relevant = flows.filter(~Q(hold_change=0) | Q(flow_type="COUNT")).order_by("pk")
    columns = ("pk", "position", "flow_type", "hold_change", "position__sku", "occurred_at")
    for pk, position, kind, units, *moment in list(relevant.values_list(*columns)):
        state, change = states[position], Counter()
        if kind == "COUNT":
            after = state.total() + units
            damaged = min(state["damaged"], after)
            change.update(damaged=damaged, held=after - damaged)
            change.subtract(state)
        elif units < 0:
            # Missing units can be found again, but they cannot be carried to a new pallet.
            order = ("held", "damaged", "missing") if kind == "SPLIT" else ("held", "missing", "damaged")
            carried[kind, *moment] = _taken(state, -units, order)
            change.subtract(carried[kind, *moment])
        elif (kind, *moment) in carried:
            change = carried.pop((kind, *moment))
        else:
            change[{"POST": "damaged", "SHORT_PICK": "missing"}.get(kind, "held")] = units
        state.update(change)
        if change["damaged"] or change["missing"]:
            flows.filter(pk=pk).update(damaged_change=change["damaged"], missing_change=change["missing"])
    for position, state in states.items():
        if state["damaged"] or state["missing"]:
            positions.filter(pk=position).update(damaged_qty=state["damaged"], missing_qty=state["missing"])
    for count in registry.get_model("inventory", "Count").objects.using(flows.db).filter(status="PENDING"):
        damaged = states[count.position_id]["damaged"]
        count.damaged_qty = min(damaged, count.held_qty or 0)
        count.damaged_change = count.damaged_qty - damaged
        count.save(update_fields=["damaged_qty", "damaged_change"])


def flag_short_orders(registry, schema_editor):
    orders = registry.get_model("inventory", "OutboundOrder").objects.using(schema_editor.connection.alias)
    for order in orders.filter(tasks__short_qty__gt=0).exclude(status="CANCELLED").distinct():
        tasks = order.tasks.aggregate(allocated=Sum("quantity"), lost=Sum("short_qty"))
        ordered = order.lines.aggregate(units=Sum("ordered_qty"))["units"]
        orders.filter(pk=order.pk).update(short_qty=ordered - tasks["allocated"] + tasks["lost"])


def recall_picking_slots(registry, schema_editor):
    """The movement of each pick kept the slot."""
    flows = registry.get_model("inventory", "Flow").objects.using(schema_editor.connection.alias)
    tasks = registry.get_model("inventory", "PickTask").objects.using(flows.db)
    picks = flows.filter(flow_type__in=["PICK", "SHORT_PICK"]).order_by("pk")
    slots = {
        (number, position): slot
        for number, position, slot in picks.values_list("business_no", "position", "location_code")
    }
    by_slot = defaultdict(list)
    for pk, number, position in tasks.values_list("pk", "order__order_no", "position"):
        if slot := slots.get((number, position)):
            by_slot[slot].append(pk)
    for slot, ids in by_slot.items():
        for start in range(0, len(ids), 500):
            tasks.filter(pk__in=ids[start : start + 500]).update(picked_from=slot)


class Migration(migrations.Migration):
    dependencies = [("inventory", "0003_loads_and_damage")]

    operations = [
        migrations.RunPython(step, migrations.RunPython.noop)
        for step in (tell_damaged_from_missing, flag_short_orders, recall_picking_slots)
    ]
