"""The platform buys what did not sell, and what was never collected."""

from apps.cloud.purchases.models import Purchase
from apps.cloud.purchases.models.pickups import Pickup
from apps.cloud.settlement import commands
from apps.cloud.settlement.models import Buyback
from apps.cloud.settlement.overdue import commands as overdue
from tests.simulation.registry import Line, follows, read

line = Line("buyback")

line.routine(1, commands.approve_buybacks, "checker")
line.routine(3, commands.approve_buyback, "checker")
line.routine(1, commands.reject_buyback, "checker")
line.routine(3, commands.recalculate_buyback, where={"status__in": [Buyback.reject.target]})
line.routine(0.4, commands.freeze_buyback, "checker")
line.routine(2, commands.unfreeze_buyback, "checker")
line.routine(2, commands.execute_buybacks)
line.routine(0.5, overdue.propose_pickup_buyback)
line.routine(0.5, overdue.reject_pickup_buyback, "checker", {"holding": None})
line.routine(1, overdue.execute_pickup_buyback)


@follows(Buyback, "execute")
def executed(world, pk):
    purchase, pickup = read(Buyback, pk, "holding__cloud_order_item", "pickup_id")
    ours = world.known[Purchase, purchase or read(Pickup, pickup, "cloud_order_item")]
    if pickup:
        paid = ours.buy_back()
        world.books["wallet"][ours.buyer] += paid
        world.books["gained"][ours.batch.id] -= paid
    else:
        ours.batch.consignment.buy_back(ours)
