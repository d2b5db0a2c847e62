from collections.abc import Sequence

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant
from apps.catalog import price_sheet
from apps.catalog.commands import adjust_stock
from apps.catalog.models import FreightTemplate, Product, Sku
from apps.core.commands import Context
from apps.core.commands.forms import like, units_field
from apps.core.operations.master_data import add_unless_there, find, one_by_one
from apps.core.operations.sheets import Sheet, importable
from apps.core.spreadsheets import CodeField, Column, Row


def columns() -> dict[str, Column]:
    merchant = forms.CharField(max_length=100, help_text=_("Its name or number."))
    template = forms.CharField(max_length=100, required=False, help_text=_("Without one the product ships free."))
    stock = units_field(
        "", 0, required=False, help_text=_("Only for a new SKU. It needs the permission to adjust stock.")
    )
    return {
        "merchant": Column(merchant, "商户", "Merchant", "商户名称", "商户编号"),
        "product": Column(like(Product, "name"), "商品名称", "Product", "商品", "品名", "product name"),
        "unit": Column(like(Product, "unit_code"), "单位", "Unit"),
        "variant": Column(CodeField(max_length=120), "规格", "Variant", "规格名称", "SKU"),
        "price": Column(like(Sku, "price"), "售价", "Price", "价格", "单价", "售价元"),
        "code": Column(CodeField(max_length=64, required=False), "条码", "Barcode", "编码", "code"),
        "weight": Column(like(Sku, "weight"), "重量（kg）", "Weight (kg)", "重量", "weight"),
        "volume": Column(like(Sku, "volume"), "体积（m³）", "Volume (m³)", "体积", "volume"),
        "stock": Column(stock, "库存", "Stock", "期初库存"),
        "template": Column(template, "运费模板", "Freight template"),
        "description": Column(like(Product, "description"), "商品描述", "Description", "描述"),
    }


def add(ctx: Context, rows: Sequence[Row]) -> bool:
    (row,) = rows
    merchant = find(ctx, Merchant.objects.all(), row["merchant"], "name", "merchant_no")
    template = row["template"] and find(ctx, FreightTemplate.objects.filter(merchant=merchant), row["template"], "name")
    described = {"unit_code": row["unit"], "description": row["description"], "freight_template": template}
    product, _new = add_unless_there(ctx, Product, {"merchant": merchant, "name": row["product"]}, described)
    measures = {name: row[name] for name in ("price", "code", "weight", "volume")}
    sku, is_new = add_unless_there(ctx, Sku, {"product": product, "name": row["variant"]}, measures)
    if is_new and row["stock"]:
        adjust_stock(ctx, sku, change=row["stock"], reason=str(_("Opening stock")))
    return is_new


HINT = _("One row for each SKU. Rows with the same merchant and product name make one product.")
importable(
    Product,
    Sheet(
        perm="catalog.add_product",
        hint=HINT,
        columns=columns,
        load=one_by_one(add),
        unique=("merchant", "product", "variant"),
    ),
)
importable(Sku, price_sheet.SHEET)
