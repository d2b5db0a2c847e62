"""An operator scans without looking, on bad Wi-Fi, beside a rival. The database must hold what the screen reported."""

import random
import re
from collections import Counter
from contextlib import suppress
from itertools import count, pairwise

import pytest

from apps.core.errors import BusinessError
from apps.overseas.inventory import commands
from apps.overseas.inventory.models import Flow, Move
from tests.browser.devices import PHONE
from tests.browser.pda import Pda
from tests.helpers import assert_consistent, by, fresh
from tests.overseas.site import Site

pytestmark = [pytest.mark.browser, pytest.mark.mariadb]

# Delays requests, and loses some on the way there and some on the way back. The signal returns a moment later.
# It also notes whether the page was ever green while something waited.
BAD_WIFI = """
let state = Number(sessionStorage.dice ?? SEED);
const dice = () => (sessionStorage.dice = state = (state * 48271) % 2147483647) / 2147483647;
const pause = (ms) => new Promise((wake) => setTimeout(wake, ms));
const lost = () => {
  setTimeout(() => dispatchEvent(new Event("online")), 40);
  throw new TypeError("Failed to fetch");
};
const send = fetch;
window.fetch = async (...request) => {
  const luck = dice();
  if (luck > 0.85) await pause(luck > 0.985 ? 400 : 60);
  if (luck < 0.05) lost();
  const reply = await send(...request);
  if (luck < 0.12) lost();
  return reply;
};
setInterval(() => {
  const isGreen = document.querySelector("#message.good");
  if (isGreen && document.querySelector("#queue:not([hidden])")) sessionStorage.falselyGreen = 1;
}, 30);
"""
LAST_LINE = "JSON.parse(localStorage['journal:/pda/']).slice(-1)[0].id"
JOURNAL = """async () => {
  const journal = document.getElementById("journal");
  journal.open = true;
  await new Promise((drawn) => setTimeout(drawn, 20));
  const read = (li) => [li.dataset.line, [li.className, li.children[1].textContent]];
  const lines = [...journal.querySelectorAll("li")].map(read);
  journal.open = false;
  return lines.reverse();
}"""


class Shift:
    def __init__(self, new_page, seed, scans):
        self.dice, self.labels = random.Random(seed), (f"N{number}" for number in count(100))
        self.slots = [f"D-{number:02}" for number in range(10)]
        self.site = site = Site(*self.slots)
        self.pallets = [site.received(f"Q{number:02}").pallet_code for number in range(5)]
        self.plan, self.rival = site.plan(f"MUG {scans} 24"), site.hire()
        self.unscanned = list(self.plan.cartons.values_list("carton_code", flat=True))
        self.cartons = list(self.unscanned)
        commands.add_pallet(by(self.rival), self.plan, pallet_code="RIVAL")
        self.before = Flow.objects.latest("pk").pk
        self.pda = Pda(new_page(PHONE), site.worker)
        self.page = self.pda.page
        self.page.add_init_script(BAD_WIFI.replace("SEED", str(seed * 7919 + 104729)))
        self.reload()
        # What was scanned, by the line that it became; every line that the screen listed; and each red message.
        self.scans, self.lines, self.complaints = {}, {}, []
        self.typed = {}

    def reload(self):
        self.page.reload()
        self.page.wait_for_function("document.body.ariaBusy || document.querySelector('#screen *')")

    def shoot(self, *codes):
        for code in codes:
            self.pda.shoot(code)
            self.scans[self.page.evaluate(LAST_LINE)] = code

    def look(self):
        """Only now does the operator read the screen."""
        self.page.wait_for_function("!document.body.ariaBusy")
        if self.page.locator("#message.stop").count():
            self.complaints.append(self.page.inner_text("#message"))
            self.page.dispatch_event("#message button", "click")
        self.lines |= dict(self.page.evaluate(JOURNAL))

    def press(self, name):
        self.page.get_by_role("button", name=name).first.dispatch_event("click")
        self.look()

    def mishaps(self, rival):
        if self.dice.random() < 0.4:
            with suppress(BusinessError):
                rival()
        if self.dice.random() < 0.12:
            self.reload()

    def prompt(self):
        return self.page.inner_text("#scan label")

    def move_pallets(self):
        dice = self.dice
        if self.prompt() != "扫描托盘":
            self.page.dispatch_event("#back", "click")
            self.look()
        taken = set(self.site.warehouse.locations.exclude(status="IDLE").values_list("location_code", flat=True))
        free = [slot for slot in self.slots if slot not in taken]
        slots = dice.sample(free if dice.random() < 0.8 else self.slots, dice.randint(1, 4))
        codes = [code for slot in slots for code in (dice.choice(self.pallets), slot) if dice.random() > 0.04]
        self.shoot(*codes)
        pallet, slot = self.site.pallet(dice.choice(self.pallets)), slots[-1]
        self.mishaps(lambda: commands.move_by_pda(by(self.rival), pallet, location_code=slot))
        self.look()

    def next_carton(self):
        if self.dice.random() < 0.06:
            return self.dice.choice([*self.cartons[:3], "MUG", self.slots[0], self.plan.container_no, "SMUDGED"])
        return self.unscanned.pop(0)

    def receive_cartons(self):
        dice, luck = self.dice, self.dice.random()
        if self.prompt() == "扫描托盘":
            self.shoot(next(self.labels) if luck > 0.2 else self.next_carton().replace("SMUDGED", "MUG"))
        elif self.prompt() != "扫描箱码":
            self.page.dispatch_event("#back", "click")
        elif luck < 0.15:
            post = self.page.get_by_role("button", name=re.compile("本托入账|退回本托盘"))
            post.dblclick(delay=dice.choice([0, 120]))
        elif luck < 0.35:
            self.unusual_carton()
        else:
            codes = [self.next_carton() for _ in range(dice.randint(2, 7))]
            self.shoot(*codes)
            taken = {"pallet_code": "RIVAL", "carton_code": codes[-1]}
            self.mishaps(lambda: commands.scan_carton(by(self.rival), self.plan, **taken))
        self.look()

    def unusual_carton(self):
        code, units, damaged = self.unscanned.pop(0), self.dice.randint(20, 27), self.dice.randint(0, 4)
        self.press("少件、多件")
        self.shoot(code)
        self.look()
        self.pda.type_in(damagedQty=str(damaged), quantity=str(units))
        if self.dice.random() < 0.5:
            self.shoot(self.next_carton())
            self.look()
        if self.dice.random() < 0.8:
            self.typed[code] = (units, damaged)
            self.page.get_by_role("button", name="登记这一箱").dblclick()

    def booked(self, pattern):
        texts = (text for state, text in self.lines.values() if state == "booked")
        return [found.groups() for text in texts if (found := re.search(pattern, text))]

    def ours(self, rows, **lookups):
        return rows.filter(operator_id=self.site.worker.pk, **lookups).order_by("pk")

    def check_moves(self):
        shown = self.booked(r"(Q\d+) → (D-\d+)")
        moves = self.ours(Move.objects, status__in=("LOCAL_COMMITTED", "NO_OP"))
        assert list(moves.values_list("pallet__pallet_code", "target_code")) == shown
        assert not Move.objects.filter(status__in=Move.OPEN).exists()
        for (_, before), (line, code) in pairwise(self.scans.items()):
            state, text = self.lines.get(line, ("read", ""))
            assert state != "booked" or code not in self.slots or text.endswith(f"{before} → {code}")
        assert len(shown) > 10

    def check_cartons(self):
        shown = {}
        for code, pallet, rest in self.booked(r"(C[\d-]+) → (N\d+)(.*)"):
            units, damaged = re.search(r"× (\d+)", rest), re.search(r"破损 (\d+)", rest)
            shown[code] = (pallet, int(units[1]) if units else 24, int(damaged[1]) if damaged else 0)
            assert shown[code][1:] == self.typed.get(code, (24, 0))
        cartons = self.plan.cartons.filter(pallet__isnull=False).exclude(pallet__pallet_code="RIVAL")
        assert {row.carton_code: (str(row.pallet), row.received_qty, row.damaged_qty) for row in cartons} == shown
        assert self.ours(Flow.objects, pk__gt=self.before, flow_type="SCAN").count() == len(shown) > 20

        receipts = [(str(row.pallet), str(row.carton_count), str(row.received_qty)) for row in self.plan.receipts.all()]
        assert sorted(receipts) == sorted(self.booked(r"(N\d+) 已入账：(\d+) 箱，(\d+) 件"))
        begun = {code for (code,) in self.booked(r"托盘 (\S+)(?: 开始码箱|$)")}
        assert {str(entry) for entry in self.plan.pallets.all()} == {"RIVAL", *begun}
        assert all(code.startswith("N") for code in begun)
        assert fresh(self.plan).status == "RECEIVING"

    def check_the_rest_was_shown(self):
        named = Counter(re.findall(r"[A-Z][A-Z\d-]+", "\n".join(self.complaints)))
        for line, code in self.scans.items():
            state, _text = self.lines.get(line, ("read", ""))
            if state == "read":  # It only opened the screen for its slot, or for its figures.
                assert code in self.pallets or code in self.cartons
            elif state != "booked":
                assert state in ("refused", "dropped")
                assert named[code] > 0, code
                named[code] -= 1
        assert {state for state, _text in self.lines.values()} == {"booked", "refused", "dropped"}
        assert not self.page.evaluate("sessionStorage.falselyGreen")


@pytest.mark.parametrize(
    ("seed", "scans"), [(1, 200), *(pytest.param(seed, 400, marks=pytest.mark.soak) for seed in range(2, 6))]
)
def test_the_database_holds_what_the_screen_reported(new_page, seed, scans):
    shift = Shift(new_page, seed, scans)
    shift.look()
    shift.press("移库")
    while len(shift.scans) < scans / 2:
        shift.move_pallets()
    shift.pda.home()
    shift.press("收货")
    shift.press(shift.plan.container_no)
    while len(shift.scans) < scans:
        shift.receive_cartons()

    shift.check_moves()
    shift.check_cartons()
    shift.check_the_rest_was_shown()
    assert_consistent()
