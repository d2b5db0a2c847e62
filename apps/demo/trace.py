"""Public trace pages, and a recall."""

from decimal import Decimal

from apps.accounts.models import Merchant
from apps.catalog import commands as catalogue
from apps.catalog.models import AgricultureProfile, Material, Product, Sku
from apps.demo.catalogue_pictures import paper
from apps.demo.harvest import HOME
from apps.demo.production_pictures import field
from apps.demo.production_steps import Season, season_of
from apps.demo.stage import Stage, Story
from apps.farm.harvest import commands as harvest
from apps.farm.harvest.models import OutputBatch
from apps.incidents.recall.commands import recall_output
from apps.orders import commands as orders
from apps.places.models import Warehouse
from apps.trace import commands
from apps.trace.models import Archive, ArchiveMaterial, ArchiveVersion


def stories(stage: Stage) -> list[Story]:
    season = season_of(stage)
    return [story(stage, season) for story in (archives, a_recall)]


def add_paper(stage: Stage, archive: Archive, kind: Material.Type, last_day: int) -> None:
    commands.add_material(
        stage.by(stage.operator),
        archive,
        material_type=kind,
        material_no=f"DEMO-T{ArchiveMaterial.objects.count() + 1:03}",
        issuer="示例检测认证中心",
        file=paper(str(kind.label)),
        effective_at=stage.day(-100, 0),
        expire_at=stage.day(last_day + 1, 0),
    )


def submitted(
    stage: Stage, archive: Archive, title: str, summary: str = "", product: Product | None = None
) -> ArchiveVersion:
    version = commands.draft_version(stage.by(stage.operator), archive, title=title, summary=summary, product=product)
    commands.submit_version(stage.by(stage.operator), version)
    return version


def publish(stage: Stage, version: ArchiveVersion) -> None:
    commands.approve_version(stage.by(stage.reviewer), version, remark="内容和报告已核对")
    commands.publish_version(stage.by(stage.operator), version)


def archives(stage: Stage, season: Season) -> Story:
    operator = season.operator
    yield stage.day(-45)
    tomatoes = commands.open_for_production(operator(), season.tomatoes)
    add_paper(stage, tomatoes, Material.Type.CONFORMITY, -20)
    publish(stage, submitted(stage, tomatoes, "溪边番茄"))
    sheep = commands.open_for_production(operator(), season.sheep)
    publish(stage, submitted(stage, sheep, "羊舍湖羊"))

    yield stage.day(-2)
    add_paper(stage, tomatoes, Material.Type.TEST_REPORT, 180)
    add_paper(stage, tomatoes, Material.Type.GREEN_FOOD, 300)
    add_paper(stage, tomatoes, Material.Type.OTHER, 90)
    commands.void_material(operator(), tomatoes.materials.latest("pk"), reason="传错了文件")
    publish(stage, submitted(stage, tomatoes, "溪边番茄", "羊粪做底肥，滴灌浇水，在藤上红透了才摘。"))
    commands.withdraw_archive(operator(), sheep, reason="存栏数量有变，核对后重新发布")
    rice, hens = (commands.open_for_production(operator(), batch) for batch in (season.rice, season.hens))
    commands.reject_version(
        stage.by(stage.reviewer), submitted(stage, rice, "有机晚稻"), reason="没有有机证书，不能称有机"
    )
    submitted(stage, rice, "山脚晚稻", "一年一季，挂诱虫板，不打药。")
    commands.approve_version(stage.by(stage.reviewer), submitted(stage, hens, "林下鸡蛋"))


def _on_sale(stage: Stage, season: Season, lot: OutputBatch) -> Sku:
    operator = season.operator
    product = Product.objects.create(merchant=Merchant.platform(), name="溪谷农场小青菜", unit_code="袋")
    facts = {"source_type": AgricultureProfile.Source.FARM, "farm": season.farm.farm, "origin_code": "330110"}
    profile = catalogue.create_profile(operator(), product, public_description="露地种植，当天采收。", **facts)
    catalogue.submit_profile(operator(), profile)
    catalogue.approve_profile(stage.by(stage.reviewer), profile, supply_eligible=False)
    sku = Sku.objects.create(product=product, name="家庭装", price=Decimal("12.00"), cost_price=Decimal("6.50"))
    harvest.sell_surplus(operator(), lot, sku=sku, units=20, unit_qty=Decimal(1))
    return sku


def a_recall(stage: Stage, season: Season) -> Story:
    """The farm's own greens, sold in the shop: one order has arrived, one is on its way and one has not left."""
    farm, operator = season.farm, season.operator
    yield stage.day(-45)
    own = season.start("自营小青菜", (-45, 5), 40, plot=farm.plots["A-05"], crop=farm.greens)
    season.publish(own, "sowing", "整地后撒播，盖了一层薄土。", field("撒播", 0.2), used="菜种 100 克")

    yield stage.day(-2)
    season.publish(own, "rounds", "叶片舒展，今早采收。", field("采收", 0.8))
    store = Warehouse.objects.create(farm=farm.farm, name="叶菜预冷间", warehouse_type="chilled")
    lot = harvest.report_harvest(stage.by(stage.field), own, warehouse=store, quantity=Decimal(30), shelf_days=7)
    harvest.inspect_output(operator(), lot, qualified_qty=lot.total_qty)
    sku = _on_sale(stage, season, lot)
    publish(stage, submitted(stage, commands.open_for_output(operator(), lot), "溪谷小青菜", product=sku.product))
    for steps, buyer in enumerate(reversed(stage.buyers[:3])):
        address = {"name": buyer.name, "phone": "13800138000", **HOME}
        group = orders.place_order(stage.by(buyer), lines=[{"sku_id": sku.pk, "quantity": 2}], address=address)
        orders.pay_order(stage.by(buyer), group)
        order = group.orders.get()
        if steps:
            orders.ship_order(stage.by_shipper(order), order, carrier="顺丰速运", tracking_no=f"SF330000000{steps}")
        if steps > 1:
            orders.confirm_receipt(stage.by(buyer), order)
    message = "这批小青菜抽检不合格，请不要食用。可在订单页直接退款。"
    recall_output(operator(), lot, reason="留样复检农残超标，疑为邻地喷药飘移", message=message)
