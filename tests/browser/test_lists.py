from datetime import timedelta

import pytest
from django.utils import timezone
from playwright.sync_api import expect

from apps.catalog.models import Sku
from apps.orders.models import Order
from tests.browser.admin import Staff
from tests.console.orders import three_orders
from tests.factories import PASSWORD, SkuFactory, staff
from tests.helpers import corrupt, fresh, record_url
from tests.orders import shop

pytestmark = pytest.mark.browser


def test_last_months_orders_of_one_merchant_with_oranges_are_found_added_up_and_kept_as_a_view(new_page):
    boxes, _shipped, _millet = three_orders()
    oranges = Sku.objects.get(product__name="赣南脐橙")
    this_month = shop.paid({oranges: 1})
    shop.paid({SkuFactory(stocked=1, product__name="别家的脐橙"): 1})
    shop.paid({SkuFactory(stocked=1, product__name="柚子", product__merchant=boxes.merchant): 1})
    for order in Order.objects.exclude(pk=this_month.pk):
        corrupt(order, created_at=timezone.localtime().replace(day=1) - timedelta(days=1))

    admin = Staff(page := new_page(), staff("operator").username, PASSWORD)
    admin.open_list("订单")
    filters, summary = page.locator("#list-filters"), page.locator("#list-summary")
    filters.get_by_label("从").fill("2020-01-01")
    filters.get_by_label("创建时间").select_option(label="上月")
    filters.get_by_label("商户").select_option(label="赣南果园")
    filters.get_by_label("搜索").fill("脐橙")
    filters.get_by_role("button", name="筛选").click()
    expect(summary).to_contain_text("共 2 条")
    expect(summary).to_contain_text("应付金额 ¥55.00")
    expect(page.locator("#result_list tbody th")).to_contain_text(["赣南脐橙", "脐橙礼盒"])

    page.get_by_text("保存视图").click()
    page.get_by_label("视图名称").fill("上月脐橙")
    page.context.set_offline(True)
    page.get_by_role("button", name="保存", exact=True).click()
    expect(page.get_by_role("alert")).to_contain_text("没有网络")
    page.context.set_offline(False)
    page.get_by_role("button", name="保存", exact=True).click()
    expect(page.get_by_text("已保存视图")).to_be_visible()
    page.goto(record_url(this_month))
    page.locator(".fc-trail").get_by_role("link", name="订单").click()
    expect(summary).to_contain_text("共 6 条")
    page.get_by_role("link", name="上月脐橙").click()
    expect(summary).to_contain_text("¥55.00")


def test_going_back_and_sending_a_form_again_acts_twice_only_when_that_is_confirmed(new_page):
    sku, admin = SkuFactory(), Staff(page := new_page(), staff("operator").username, PASSWORD)
    page.goto(record_url(sku))
    admin.run("调整库存", change="5", reason="到货")
    page.go_back()
    admin.confirm(change="5", reason="到货")
    page.go_back()
    admin.fill({"change": "7", "reason": "到货"})
    page.locator(".fc-submit button").click()
    expect(page.get_by_role("alert")).to_contain_text("已经用别的内容提交过")
    assert fresh(sku).stock == 5
    admin.confirm()
    assert fresh(sku).stock == 12
