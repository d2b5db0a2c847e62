from apps.core.commands import Context, transact
from apps.overseas.inventory.models import StockPallet
from apps.overseas.inventory.reconciliation import open_case
from tests.helpers import run_jobs
from tests.notifications.letters import inbox
from tests.overseas.site import Site


def test_each_a0_warning_reaches_that_warehouses_supervisor(time):
    site, elsewhere = Site("D111", overflow_warn_count=2, overflow_limit=3), Site(code="NYC1")
    for _pallet in range(3):
        site.received(at="A0")
        time.advance(hours=1)
    time.advance(hours=1)
    crowded, full = inbox(site.boss, "overseas.overflow_warning")
    assert ("LAX1" in crowded.body, "现有 2 个托盘" in crowded.body, "现有 3 个托盘" in full.body) == (True, True, True)
    assert "A0 is" not in full.body
    assert inbox(elsewhere.boss) == inbox(site.worker) == []


def test_a_repair_case_reaches_those_who_can_repair_it(db):
    site, elsewhere = Site(), Site(code="NYC1")
    pallet = site.received("P900")
    case = transact(Context(), lambda ctx: open_case(ctx, ctx.lock_row(StockPallet, pallet.pk), ["STUCK_MOVE"]))
    run_jobs()
    [message] = inbox(site.boss, "overseas.repair_needed")
    assert ("P900" in message.body, case.case_no in message.body) == (True, True)
    assert inbox(elsewhere.boss) == []
