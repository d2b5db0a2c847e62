"""The shop gets its name, agreements, categories and banners, and one buyer closes their account."""

from typing import Any

from apps.accounts.commands import edit_introduction, register_buyer
from apps.accounts.models import User
from apps.attachments import rich_text
from apps.attachments.commands import upload_picture
from apps.attachments.uploads import Upload
from apps.catalog.commands import set_category
from apps.catalog.models import Category, Product
from apps.cloud.activities.models import Activity
from apps.core.approvals.commands import confirm
from apps.core.approvals.edits import save_or_ask
from apps.core.commands import Context
from apps.core.commands.transactions import transact
from apps.demo import shop_front_texts as texts
from apps.demo.catalogue_pictures import banner, logo, orchard, paper, produce, qr_code
from apps.demo.rights_pictures import pasture
from apps.demo.shop import HANGZHOU
from apps.demo.stage import FIRST_DAY, Stage, Story
from apps.farm.adoption.models import AdoptionPlan
from apps.orders.commands import add_address, cancel_order, place_order
from apps.storefront import commands
from apps.storefront.models import Agreement, Banner, ShopSettings


def stories(stage: Stage) -> list[Story]:
    return [owner(stage), window(stage), leaving(stage)]


def _uploaded(stage: Stage, picture: Upload) -> str:
    return upload_picture(stage.by(stage.operator), picture=picture).address


def _saved(stage: Stage, row: Any, **values: Any) -> Any:
    """As the operator's form saves it."""
    for name, value in values.items():
        setattr(row, name, value)
    if approval := transact(stage.by(stage.operator), lambda ctx: save_or_ask(ctx, row)):
        confirm(stage.by(stage.reviewer), approval)
    return row


def _agree(stage: Stage, buyer: User) -> None:
    commands.give_consent(stage.by(buyer), agreement_ids=[each.pk for each in Agreement.current()])


def owner(stage: Stage) -> Story:
    yield stage.day(FIRST_DAY, 12)
    _saved(
        stage,
        ShopSettings.load(),
        name="溪谷鲜集",
        slogan="从田间到餐桌",
        logo=_uploaded(stage, logo()),
        service_phone="13800138000",
        service_hours="每天 9:00–18:00",
        wechat_qr=_uploaded(stage, qr_code("这是演示商城，没有真的客服。")),
        company_name="示例农业发展有限公司",
        licence_no="91000000DEMO000001",
        licence_image=_uploaded(stage, paper("营业执照")),
        icp_no="示例ICP备00000000号",
    )
    bank = {"bank_account_name": "示例农业发展有限公司", "bank_name": "示例银行余杭支行", "bank_account_no": "0" * 16}
    _saved(stage, ShopSettings.load(), **bank)
    for number, staff in enumerate((stage.merchant, stage.merchant2)):
        assert staff.merchant
        edit_introduction(stage.by(staff), staff.merchant, introduction=texts.INTRODUCTIONS[number])
        licence = {"licence_name": staff.merchant.name, "licence_no": f"93000000DEMO00000{number + 2}"}
        # The second runs out, and so waits for the operator.
        last_day = stage.day(-2).date() if number else None
        commands.record_licence(
            stage.by(stage.operator), staff.merchant, picture=paper("营业执照"), last_day=last_day, **licence
        )
    commands.publish_terms(stage.by(stage.operator), content=texts.TERMS)
    commands.publish_privacy_policy(stage.by(stage.operator), content=texts.PRIVACY)
    for buyer in stage.buyers:
        _agree(stage, buyer)
    yield stage.day(-8)
    revised = {"content": texts.PRIVACY + texts.SHARED_WITH, "changes": "补充了收货信息提供给谁。"}
    commands.publish_privacy_policy(stage.by(stage.operator), **revised)
    # The last one is still to be asked.
    for buyer in stage.buyers[:-1]:
        _agree(stage, buyer)


def _categorise(stage: Stage) -> None:
    by_word: dict[str, Category] = {}
    for place, (name, (icon, kinds)) in enumerate(texts.CATEGORIES.items()):
        main = _saved(stage, Category(name=name, priority=40 - 10 * place, image=_uploaded(stage, produce(icon, 3))))
        for kind, words in kinds.items():
            category = _saved(stage, Category(name=kind, parent=main, requires_licence=kind == texts.NEEDS_LICENCE))
            by_word |= dict.fromkeys(words.split(), category)
    for product in Product.objects.filter(is_listed=True):
        # A name ends in what it is: 胡柚汁 is a drink.
        if found := [word for word in by_word if word in product.name]:
            word = max(found, key=lambda word: (product.name.rindex(word) + len(word), len(word)))
            set_category(stage.by(stage.operator), product, category=by_word[word])


def window(stage: Stage) -> Story:
    yield stage.day(-1, 23)
    _categorise(stage)
    goods = Product.objects.filter(is_generated=False).order_by("pk")
    for place, (name, summary) in enumerate((texts.FEATURED | texts.OTHER_SUMMARIES).items()):
        values: dict[str, Any] = {"description": summary}
        if name in texts.FEATURED:
            values |= {"is_featured": True, "priority": 100 - place}
        if name in texts.DESCRIBED:
            address = _uploaded(stage, orchard(name))
            values["details"] = rich_text.sanitised(texts.DETAILS.format(summary=summary, picture=address))
        _saved(stage, goods.filter(name=name)[0], **values)
    sale, sheep = Activity.objects.get(name="琯溪蜜柚专场"), AdoptionPlan.objects.get(name="认养一只湖羊")
    for priority, title, subtitle, picture, target in (
        (3, "赣南脐橙 当季开摘", "枝头现采，产地直发", banner("脐橙"), {"product": goods.get(name="赣南脐橙")}),
        (2, "琯溪蜜柚专场", "限时秒杀，可邮寄也可代销", banner("蜜柚"), {"sale": sale}),
        (1, "认养一只湖羊", "每周看它长大", pasture("湖羊"), {"adoption_plan": sheep}),
    ):
        _saved(
            stage, Banner(title=title, subtitle=subtitle, image=_uploaded(stage, picture), priority=priority, **target)
        )


def leaving(stage: Stage) -> Story:
    yield stage.day(-7)
    password = f"{stage.random.getrandbits(96):x}"
    buyer = register_buyer(Context(now=stage.now), username="passer-by", password=password, name="路过的买家")
    _agree(stage, buyer)
    address = add_address(stage.by(buyer), name=buyer.name, phone="13800138009", detail="示例路 9 号", **HANGZHOU)
    lines = [{"sku_id": Product.objects.get(name="石磨面粉").skus.get().pk, "quantity": 1}]
    cancel_order(stage.by(buyer), place_order(stage.by(buyer), lines=lines, address_id=address.pk))
    yield stage.day(-6)
    commands.close_account(Context(buyer, now=stage.now), password=password)
