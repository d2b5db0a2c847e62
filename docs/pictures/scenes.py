"""Every picture: its file's name, who is signed in, and what they press to get there."""

from collections.abc import Callable

from PIL.Image import Image

from .screens import Studio

Scene = Callable[[Studio], Image]


def field_tasks(studio: Studio) -> Image:
    phone = studio.phone("field", "field").keep("我的任务")
    return phone.tap("我的任务").keep("截止").first_item().keep("物料与用量").picture()


def field_pickup(studio: Studio) -> Image:
    phone = studio.phone("field", "field").tap("自提核销").keep("扫描或输入买家的核销码")
    return phone.scan(studio.voucher_of("buyer")).keep("本次提货数量").picture()


def field_desk(studio: Studio) -> Image:
    phone = studio.phone("desk", "field").keep("订单与买家").tap("订单与买家").keep("最新订单")
    return phone.back().tap("供货验收").first_item().keep("核对数量").picture()


def pda_receiving(studio: Studio) -> Image:
    phone = studio.phone("pda", "pda").keep("拣货发车")
    return phone.tap("收货").keep("扫描或选择货柜").first_item().keep("已扫").picture()


def pda_shipping(studio: Studio) -> Image:
    phone = studio.phone("pda", "pda").tap("拣货发车").keep("扫描或选择出库单").tap("拣货中").keep("已拣")
    return phone.back().back().tap("排车装车").first_item().keep("已装").picture()


def shop(studio: Studio) -> Image:
    phone = studio.shop().keep("限时秒杀").follow("时令水果").keep("柑橘柚子").back()
    return phone.follow("琯溪蜜柚专场").keep("日常价").follow("分享").keep("复制链接").picture()


def system_health(studio: Studio) -> Image:
    # The scheduler first records that it is alive three minutes after it starts.
    return studio.desk("admin").menu("系统", "系统健康").reload_until(r"是\s*调度器").picture()


# In docs/images.
MANUAL: dict[str, Scene] = {
    "shop": shop,
    "batch": lambda studio: studio.desk("reviewer").queue("待回购批次").row("安吉白茶").picture(900),
    "approval": lambda studio: studio.desk("reviewer").queue("待复核的申请").row().picture(),
    "console-home": lambda studio: studio.desk("finance").picture(1000),
    "earnings": lambda studio: studio.desk("finance").menu("报表", "经营损益").picture(1320),
    "owed": lambda studio: studio.desk("finance").menu("报表", "应付总览").picture(900),
    "forecast": lambda studio: (
        studio.desk("operator").queue("预计亏损的批次").row("阳丰甜柿").ask(price="65").picture(860)
    ),
    "console-explain": lambda studio: (
        studio.desk("finance").menu("资金", "代销账本").row("收益", "已结算").press("金额来源").picture(1100)
    ),
}
# In docs/handbook/images.
HANDBOOK: dict[str, Scene] = {
    "home": lambda studio: studio.desk("reviewer").picture(),
    "list": lambda studio: studio.desk("operator").menu("商城", "订单").picture(),
    "record": lambda studio: studio.desk("operator").queue("待预占或待发货的供货").row().picture(),
    "operator-shop": lambda studio: studio.desk("operator").menu("商城装修", "商城设置").press("编辑").picture(),
    "operator-supply": lambda studio: studio.desk("operator").menu("供货", "供货单").press("新建供货申请").picture(560),
    "operator-sale": lambda studio: studio.desk("operator").menu("秒杀活动", "活动").press("新建秒杀").picture(1000),
    "operator-publish": lambda studio: studio.desk("operator").queue("待发布活动").row().press("发布").picture(),
    "operator-batch": lambda studio: studio.desk("operator").menu("代销", "批次").row("冷榨山茶油", "代销中").picture(),
    "operator-incident": lambda studio: studio.desk("operator").queue("待制定方案的异常").row().picture(),
    "farm-allocate": lambda studio: (
        studio.desk("operator").queue("待分配的租地订单").row().press("选择并预留").picture()
    ),
    "farm-task": lambda studio: (
        studio.desk("operator").menu("生产与现场", "生产批次").row("进行中").press("下达任务").picture()
    ),
    "farm-week": lambda studio: studio.desk("operator").menu("生产与现场", "每周安排").picture(),
    "farm-harvest": lambda studio: (
        studio.desk("operator").queue("待分配或转商城的产出").row().press("分配给用户").picture()
    ),
    "reviewer-request": lambda studio: studio.desk("reviewer").queue("待复核的申请").row().picture(600),
    "reviewer-supply": lambda studio: studio.desk("reviewer").queue("待审核供货").row().press("审核").picture(1140),
    "reviewer-buyback": lambda studio: studio.desk("reviewer").queue("待回购批次").row().press("审核回购").picture(960),
    "reviewer-refund": lambda studio: (
        studio.desk("reviewer").queue("待审核售后").row("库尔勒香梨", "仅退款").picture(1000)
    ),
    "finance-payout": lambda studio: studio.desk("finance").queue("待回填结果的打款批次").row().picture(600),
    "finance-explain": MANUAL["console-explain"],
    "finance-month-end": lambda studio: studio.desk("finance").menu("报表", "月结报表").picture(),
    "finance-earnings": MANUAL["earnings"],
    "operator-forecast": MANUAL["forecast"],
    "support-buyer": lambda studio: studio.desk("support").search("buyer").press("客服视图").picture(),
    "support-goodwill": lambda studio: studio.desk("support").search("buyer").press("申请补偿").picture(600),
    "warehouse-inspect": lambda studio: (
        studio.desk("operator").queue("待验收的交付").row().press("收货验收").picture(600)
    ),
    "warehouse-desk": lambda studio: studio.desk("operator").menu("发货履约", "发货台").tick(2).picture(900),
    "field-tasks": field_tasks,
    "field-pickup": field_pickup,
    "field-desk": field_desk,
    "overseas-warehouse": lambda studio: studio.desk("operator").menu("海外仓", "海外仓").row("LAX1").picture(900),
    "overseas-load": lambda studio: studio.desk("operator").queue("待发车的排车单").row().picture(600),
    "pda-receiving": pda_receiving,
    "pda-shipping": pda_shipping,
    "merchant-home": lambda studio: studio.desk("merchant", "merchant").picture(),
    "merchant-ship": lambda studio: (
        studio.desk("merchant", "merchant").queue("待发货的履约单").press("发货台").tick(2).picture(900)
    ),
    "system-account": lambda studio: studio.desk("admin").menu("人员与权限", "账号").press("新建员工账号").picture(),
    "system-health": system_health,
}
