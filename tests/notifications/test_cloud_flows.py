from decimal import Decimal

from apps.cloud.purchases.commands import choose_disposition
from apps.cloud.purchases.notices import remind_to_choose
from apps.cloud.supply import commands as supplies
from apps.core.display import moment
from apps.notifications.models import Template
from tests.catalog.goods import merchant_user
from tests.cloud import cycle
from tests.factories import MerchantFactory, SkuFactory, funded_buyer, staff
from tests.helpers import by, fresh, run_jobs
from tests.notifications.letters import inbox

REMINDER = "purchase.choice_due"


def codes(user):
    return [message.template_code for message in inbox(user)]


def test_a_supply_tells_its_auditors_and_its_merchant_each_time(db):
    sku = SkuFactory(stocked=100)
    owner, rival = merchant_user(sku.product.merchant), merchant_user(MerchantFactory())
    auditor = staff("reviewer", domains=["cloud"], root=sku.product.merchant)
    others = [rival, staff("reviewer", domains=["cloud"], root=rival.merchant), staff("finance")]
    supply = cycle.submitted_supply(sku=sku)
    for reason in ("Too dear", "Still too dear"):
        supplies.reject_supply(cycle.root(), supply, reason=reason)
        run_jobs()
        terms = {"supply_price": Decimal(5), "proposed_qty": 10, "fulfillment_type": supply.fulfillment_type}
        supplies.edit_supply(cycle.root(), supply, **terms)
        supplies.submit_supply(cycle.root(), supply)
    cycle.accepted_supply(40, sku)
    run_jobs()
    assert codes(auditor) == ["supply.submitted"] * 4
    assert codes(owner) == ["supply.rejected", "supply.rejected", "supply.approved", "supply.inspected"]
    assert inbox(owner)[1].body.endswith("Still too dear")
    assert "合格 40" in inbox(owner)[3].body
    assert [codes(user) for user in others] == [[], [], []]


def test_those_who_have_not_chosen_are_reminded_once_a_day_before(time):
    batch = cycle.batch_on_sale(choice_days=3)
    undecided, decided, unpaid = cycle.paid(batch, 2), cycle.paid(batch), cycle.ordered(batch)
    choose_disposition(by(decided.user), decided, disposition="consign")
    time.advance(days=2, minutes=50)
    remind_to_choose(by(None), ids=[undecided.pk])
    assert inbox(undecided.user, REMINDER) == []
    time.advance(minutes=20), time.advance(hours=12)
    [reminder] = inbox(undecided.user, REMINDER)
    assert moment(undecided.choice_deadline_at) in reminder.body
    assert (reminder.business_type, reminder.business_id) == ("purchases.purchase", undecided.pk)
    assert inbox(decided.user, REMINDER) == inbox(unpaid.user, REMINDER) == []


def test_no_reminder_follows_the_deadline(time):
    purchase = cycle.paid(cycle.batch_on_sale(choice_days=3))
    time.advance(days=4)
    assert codes(purchase.user) == ["top_up.credited", "order.paid", "batch.started"]


def test_a_disabled_reminder_does_not_keep_its_job_busy(time):
    Template.objects.filter(code=REMINDER).update(is_active=False)
    purchase = cycle.paid(cycle.batch_on_sale(choice_days=3))
    time.advance(days=2, hours=2)
    assert (run_jobs(), inbox(purchase.user, REMINDER)) == ([], [])


def test_a_holder_follows_their_batch_to_its_end(time):
    reviewer, operator, holder = staff("reviewer"), staff("operator"), funded_buyer()
    batch = cycle.batch_on_sale(10)
    for buyer, quantity in ((holder, 2), (holder, 3), (funded_buyer(), 5)):
        choose_disposition(by(buyer), cycle.paid(batch, quantity, buyer), disposition="consign")
    before = cycle.balance(holder)
    time.advance(hours=1)
    cycle.resell(time, fresh(batch), 4)
    time.advance(days=38)
    cycle.bought_back(batch)

    [started] = inbox(holder, "batch.started")
    assert "× 5" in started.body
    assert [len(inbox(holder, code)) for code in ("batch.matured", "batch.closed")] == [1, 1]
    amounts = [Decimal(message.body.split("¥")[1].split()[0]) for message in inbox(holder, "ledger.posted")]
    assert sum(amounts) == cycle.balance(holder) - before > 0
    assert "3 张回购单" in inbox(reviewer, "batch.buyback_prepared")[0].body
    assert "库存 6" in inbox(operator, "batch.stock_bought_back")[0].body
