"""Exports, imports, a check of the books and a switch that was off for an evening."""

from apps.core.models import Switch
from apps.core.operations import commands
from apps.core.switches.commands import switch_off, switch_on
from apps.demo.stage import Stage, Story

NEW_PRODUCTS = """商户,商品名称,单位,规格,售价,库存
示例果园合作社,手工柿饼,盒,500 克,32.80,200
示例果园合作社,手工柿饼,盒,1 千克,59.80,120
"""


def spreadsheets(stage: Stage) -> Story:
    yield stage.day(-2)
    preview = commands.start_import(stage.by(stage.admin), model="catalog.product", content=NEW_PRODUCTS.encode())
    commands.start_export(stage.by(stage.finance), model="wallets.withdrawal")
    commands.cancel_operation(
        stage.by(stage.finance), commands.start_export(stage.by(stage.finance), model="wallets.bill")
    )
    yield stage.day(-1)
    commands.confirm_import(stage.by(stage.admin), preview)
    commands.preview_recalculation(stage.by(stage.admin), model="wallets.wallet")
    commands.start_verification(stage.by(stage.admin))
    switch = Switch.objects.get(code=Switch.Code.OVERSEAS)
    switch_off(stage.by(stage.admin), switch, reason="年度盘点", notice="盘点期间暂停接单。")
    switch_on(stage.by(stage.admin), switch)


def stories(stage: Stage) -> list[Story]:
    return [spreadsheets(stage)]
