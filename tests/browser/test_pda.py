import pytest
import segno
from playwright.sync_api import expect

from apps.overseas.inventory import commands, lists
from tests.browser.admin import import_file
from tests.browser.devices import PHONE
from tests.browser.pda import Pda
from tests.helpers import assert_consistent, by, fresh, record_url, run_jobs, signed_in
from tests.overseas.site import Site, buckets, physical, places

pytestmark = pytest.mark.browser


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
    pda.has_booked("MUG × 10")
    pda.scan(first)
    pda.is_refused("未重复计数")
    pda.tap("本托入账")
    pda.scan("P2")
    pda.scan(second)
    pda.tap("本托入账")
    pda.tap("完成收货")
    pda.confirm("确认全部收完")

    pda.home()
    pda.tap("上架")
    pda.scan("P1")
    pda.scan("A0")
    pda.is_refused("D112 仍然空闲")
    pda.scan("P1")
    pda.scan("ｄ1", "12")
    pda.has_booked("P1 → D112")
    pda.scan("P2")
    expect(pda.page.locator(".big")).to_have_text("A0 共享溢出位")
    pda.scan("A0")
    pda.shows("告警线")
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
    pda.tap("发车")
    pda.confirm("TRAILER-1 已发车")
    run_jobs()
    assert (fresh(plan).status, fresh(order).status) == ("INBOUND_COMPLETED", "DISPATCHED")
    assert (buckets(site.pallet("P2")), physical(site.pallet("P2")).status, site.slot("D112").status) == (
        {},
        "RELEASED",
        "IDLE",
    )
    assert_consistent()


@pytest.mark.soak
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
    pda.shows("D113")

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
    pda.shows("D112")
    pda.page.fill("[name=reason]", "叉车挡住")
    pda.tap("确认")
    assert (site.slot("D112").enabled, site.slot("D112").blocked) == (False, True)

    office.goto(record_url(site.warehouse))
    office.get_by_role("link", name="导入库位").click()
    import_file(office, {"name": "s.csv", "mimeType": "text/csv", "buffer": b"code,zone\nN1,Z\n"})
    office.goto(record_url(site.warehouse))
    expect(office.locator(".fc-map", has_text="N1")).to_be_visible()
