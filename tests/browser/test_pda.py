import re

import pytest
import segno
from playwright.sync_api import expect

from apps.overseas.inventory import commands, lists
from apps.overseas.inventory.models import Move
from tests.browser.admin import import_file
from tests.browser.devices import PHONE
from tests.factories import PASSWORD
from tests.overseas.site import Site, buckets, physical, places
from tests.support import assert_consistent, by, fresh, record_url, run_jobs, signed_in

pytestmark = pytest.mark.browser
expect.set_options(timeout=30_000)
# Records each tone's pitch.
LISTEN = """
window.tones = [];
OscillatorNode.prototype.start = function () { tones.push(this.frequency.value) };
OscillatorNode.prototype.stop = () => {};
"""


class Pda:
    def __init__(self, page, user):
        self.page = page
        page.add_init_script(LISTEN)
        page.goto("/pda/")
        page.fill("[name=username]", user.username)
        page.fill("[name=password]", PASSWORD)
        self.tap("登录")

    def settle(self):
        expect(self.page.locator("body")).not_to_have_attribute("aria-busy", "true")
        assert self.page.evaluate("document.documentElement.scrollWidth") <= PHONE["viewport"]["width"]

    def tap(self, name):
        self.page.get_by_role("button", name=name).first.click()
        self.settle()

    def scan(self, *bursts):
        """As a scanner gun does: into whatever has the focus."""
        for burst in bursts:
            self.page.keyboard.insert_text(burst)
        self.page.keyboard.press("Enter")
        self.settle()

    def says(self, text, *, good):
        expect(self.page.locator("#message")).to_contain_text(text)
        assert (self.page.evaluate("tones.at(-1)") > 1000) is good

    def home(self):
        while self.page.locator("#back").is_visible():
            self.page.click("#back")
            self.settle()


def test_from_container_to_dispatch_through_a0(new_page):
    site = Site("D112", overflow_warn_count=1)
    plan = commands.create_plan(
        by(site.boss), customer=site.acme, container_no="MSKU1", lines=lists.typed_cartons("MUG 2 10")
    )
    first, second = plan.cartons.order_by("pk").values_list("carton_code", flat=True)
    order = site.order("MUG 20")
    pda = Pda(new_page(PHONE), site.worker)

    pda.tap("收货")
    pda.scan("msku1")
    pda.tap("到柜签收")
    pda.scan("P1")
    pda.scan(first)
    pda.says("MUG × 10", good=True)
    pda.scan(first)
    pda.says("未重复计数", good=False)
    pda.tap("本托入账")
    pda.scan("P2")
    pda.scan(second)
    pda.tap("本托入账")
    pda.tap("完成收货")

    pda.home()
    pda.tap("上架")
    pda.scan("P1")
    pda.scan("A0")
    pda.says("D112 仍然空闲", good=False)
    pda.scan("ｄ1", "12")
    pda.says("P1 → D112", good=True)
    pda.scan("P2")
    expect(pda.page.locator(".big")).to_have_text("A0 共享溢出位")
    pda.scan("A0")
    pda.says("告警线", good=True)
    assert (places(site.pallet("P1")), places(site.pallet("P2"))) == ({"D112"}, {"A0"})

    pda.home()
    pda.tap("拣货发车")
    pda.tap(order.order_no)
    pda.tap("分配库存")
    for pallet in ("P2", "P1"):
        pda.scan(pallet)
        pda.tap("确认拣货")
    pda.page.fill("[name=vehicle]", "TRAILER-1")
    pda.tap("装车")
    pda.tap("确认发车")
    run_jobs()
    assert (fresh(plan).status, fresh(order).status) == ("INBOUND_COMPLETED", "DISPATCHED")
    assert (buckets(site.pallet("P2")), physical(site.pallet("P2")).status, site.slot("D112").status) == (
        {},
        "RELEASED",
        "IDLE",
    )
    assert_consistent()


def test_a_move_whose_answers_are_lost_is_sent_again_under_its_key(new_page):
    site = Site("D112")
    site.received("P1")
    pda, keys = Pda(new_page(PHONE), site.worker), []

    def lose_three_answers(route):
        keys.append(route.request.headers["idempotency-key"])
        reply = route.fetch()
        route.abort() if len(keys) <= 3 else route.fulfill(response=reply)

    pda.page.route(re.compile("/move$"), lose_three_answers)
    pda.page.click("#language")
    pda.tap("Move pallet")
    pda.scan("P1")
    pda.page.keyboard.type("D112\n")
    pda.tap("Try again")
    pda.says("Moved: P1 → D112", good=True)
    assert (len(keys), len(set(keys)), Move.objects.count()) == (4, 1, 1)


def test_the_camera_reads_printed_labels_and_a_blocked_slot_is_reported(new_page):
    site = Site("D112", "D113")
    office = new_page()
    office.context.add_cookies(
        [
            {
                "name": "sessionid",
                "value": signed_in(site.boss).cookies["sessionid"].value,
                "url": office.goto("/pda/").url.removesuffix("pda/"),
            }
        ]
    )
    office.goto(f"{record_url(site.slot('D113'))}label/")
    bars = office.locator(".bars").screenshot()
    pda = Pda(new_page(PHONE), site.worker)
    pda.tap("查询")
    pda.page.set_input_files("#photo", {"name": "label.png", "mimeType": "image/png", "buffer": bars})
    pda.says("D113", good=True)

    pda.home()
    pda.tap("上报库位受阻")
    pda.page.evaluate(
        """async (source) => {
            const image = Object.assign(new Image(), { src: source });
            await image.decode();
            const canvas = Object.assign(document.createElement("canvas"), { width: 320, height: 320 });
            setInterval(() => canvas.getContext("2d").drawImage(image, 0, 0, 320, 320), 100);
            navigator.mediaDevices.getUserMedia = async () => canvas.captureStream();
        }""",
        segno.make_qr("D112").png_data_uri(scale=10),
    )
    pda.tap("相机")
    pda.page.fill("[name=reason]", "叉车挡住")
    pda.tap("确认")
    assert (site.slot("D112").enabled, site.slot("D112").blocked) == (False, True)

    office.goto(record_url(site.warehouse))
    office.get_by_role("link", name="导入库位").click()
    import_file(office, {"name": "s.csv", "mimeType": "text/csv", "buffer": b"code,zone\nN1,Z\n"})
    office.goto(record_url(site.warehouse))
    expect(office.locator(".fc-map", has_text="N1")).to_be_visible()
