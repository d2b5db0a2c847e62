import os
from contextlib import closing
from decimal import Decimal

import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError, connection

from apps.accounts.models import Merchant, User
from apps.catalog.freight import FreightLine, quote_freight
from apps.catalog.models import FreightTemplate, Product, Sku
from apps.crmeb import goods, source
from apps.orders.models import Address
from apps.places.regions import lineage
from apps.wallets.models import MerchantWallet, Wallet
from tests.crmeb import crmeb
from tests.crmeb.source import Shop
from tests.helpers import Api, assert_consistent, everything, refused

pytestmark = pytest.mark.django_db


def assert_money_and_stock():
    assert dict(Wallet.objects.values_list("user__username", "balance")) == {
        "13800000001": Decimal("100.10"),
        "13800000001-u2": Decimal("0.01"),
    }
    assert dict(MerchantWallet.objects.values_list("merchant__name", "balance")) == {
        Merchant.platform().name: Decimal("5.00"),
        "山坡果园": Decimal("1200.50"),
        "注销但有余额": Decimal("8.00"),
    }
    assert sorted(Sku.objects.values_list("product__name", "name", "stock", "price")) == sorted(
        [
            ("苹果", "5 斤", 30, Decimal("39.90")),
            ("苹果", "10 斤", 0, Decimal("69.90")),
            ("梨", "默认", 0, Decimal("10.00")),
            ("待审", "默认", 3, Decimal("1.00")),
        ]
    )
    assert_consistent()


@pytest.mark.parametrize("chunk", [2, 500])
def test_balances_and_stock_arrive_as_opening_entries(shop, monkeypatch, chunk):
    monkeypatch.setattr(source, "CHUNK", chunk)
    before = shop.file.read_bytes()
    shop.run()
    assert_money_and_stock()
    assert shop.file.read_bytes() == before
    assert "user: 5/5" in shop.progress.getvalue()
    assert "eb_user: Added 1, Added with a change 3, Skipped 1, Imported earlier 0" in shop.output.getvalue()


def test_the_report_names_every_row_that_was_skipped_or_changed(shop):
    skipped = {
        ("merchant", "4"): "deleted",
        ("merchant_admin", "3"): "row 99 of eb_merchant",
        ("merchant_admin", "4"): "platform account",
        ("user", "5"): "deleted",
        ("user_address", "3"): "崇文区",
        ("user_address", "4"): "phone",
        ("user_address", "5"): "row 5 of eb_user",
        ("user_address", "6"): "not exactly one",
        ("shipping_template", "3"): "lists none",
        ("store_product", "2"): "campaign",
        ("store_product", "4"): "row 4 of eb_merchant",
        ("store_product_attr_value", "1:a3"): "price",
        ("store_product_attr_value", "2:a1"): "row 2 of eb_store_product",
        ("store_product_attr_value", "5:c1"): "same key",
    }
    changed = {
        ("merchant", "1"): "joined",
        ("merchant", "3"): "山坡果园 #3",
        ("merchant", "5"): "disabled",
        ("merchant_admin", "2"): "no role",
        ("user", "2"): "WeChat user already belongs",
        ("user", "3"): "balance is -3",
        ("user", "4"): "crmeb-u4",
        ("user_address", "2"): "kept as it is",
        ("shipping_template", "1"): "dropped: 40, 999",
        ("shipping_template", "2"): "row 6 never applied",
        ("shipping_template", "4"): "no default price",
        ("store_product", "1"): "stock is 99",
        ("store_product", "3"): "off sale",
        ("store_product_attr_value", "1:a2"): "set to 0",
    }
    report = shop.run()
    assert report.keys() == skipped.keys() | changed.keys()
    for result, causes in (("Skipped", skipped), ("Added with a change", changed)):
        for place, cause in causes.items():
            assert report[place][0] == result
            assert cause in report[place][1]


def test_people_sign_in_with_their_old_passwords(shop):
    shop.run()
    for username, password in (("13800000001", crmeb.PASSWORD), ("13800000001-u2", crmeb.LONG_PASSWORD)):
        assert Api().post("auth/login", {"username": username, "password": "wrong" + password}).status_code == 401
        assert Api().post("auth/login", {"username": username, "password": password}).status_code == 200
        assert not User.objects.get(username=username).password.startswith("bcrypt")
    owner, packer = User.objects.get(username="orchard"), User.objects.get(username="packer")
    assert owner.check_password(crmeb.PASSWORD)
    assert (owner.merchant.commission_rate, owner.groups.get().name, packer.groups.count()) == (250, "merchant", 0)
    assert not User.objects.get(username="13800000003").has_usable_password()
    assert not User.objects.get(username="crmeb-u4").is_active
    linked = User.objects.get(name="🍎买家").wechat_identities.values_list("kind", "openid")
    assert dict(linked) == {"mini_program": "open-1", "service_account": "web-1"}
    assert list(Address.objects.order_by("pk").values_list("district_code", "is_default")) == [
        ("330106", False),
        ("110105", True),
    ]
    assert list(Product.objects.filter(is_listed=True).values_list("name", flat=True)) == ["苹果"]


def test_every_region_pays_what_the_row_with_the_highest_id_charged(shop):
    shop.run()
    sku = Sku.objects.get(code="007")

    def fee(district, quantity=1):
        return quote_freight([FreightLine(sku, quantity, sku.price * quantity)], *lineage(district)).fee

    # Hangzhou's own row is older than its province's, so the province's applied.
    assert [fee(district) for district in ("330106", "330203", "110105", "310101")] == [8, 10, 8, 22]
    assert (fee("110105", 4), fee("110105", 6)) == (15, 0)
    with refused("REGION_UNDELIVERABLE"):
        fee("650102")
    two_defaults = FreightTemplate.objects.get(name="两个默认")
    assert (two_defaults.first_price, two_defaults.free_rows.count()) == (4, 0)


def test_a_dry_run_reports_the_same_and_keeps_nothing(shop):
    before = everything()
    report = shop.run("--dry-run")
    assert everything() == before
    assert report == shop.run()


def test_a_second_run_adds_nothing_and_reports_what_moved_since(shop):
    shop.run()
    before = everything("AuditLog")
    shop.sql(lambda cursor: cursor.execute("UPDATE eb_user SET now_money = 7 WHERE uid = 1"))
    report = shop.run()
    assert everything("AuditLog") == before
    assert [place for place, (result, _why) in report.items() if result != "Skipped"] == [("user", "1")]


def test_a_run_that_was_cut_off_goes_on_where_it_stopped(shop, monkeypatch):
    def lose_connection(*args):
        raise DatabaseError("gone away")

    with monkeypatch.context() as patch:
        patch.setattr(goods, "adjust", lose_connection)
        with pytest.raises(CommandError, match="stopped: gone away"):
            shop.run()
    assert (Wallet.objects.count(), Sku.objects.count()) == (2, 0)
    shop.run()
    assert_money_and_stock()


def test_an_old_version_with_another_prefix(tmp_path):
    shop = Shop(tmp_path)
    optional = ("wechat_user", "system_city", "shipping_template_free")
    shop.sql(
        lambda cursor: crmeb.build(cursor, "?", "m_", {k: v for k, v in crmeb.TABLES.items() if k not in optional})
    )
    shop.sql(lambda cursor: cursor.execute("ALTER TABLE m_merchant DROP COLUMN mer_money"))
    with pytest.raises(CommandError, match="no table eb_merchant"):
        shop.run()
    assert "no table of areas" in shop.run("--prefix", "m_")["shipping_template", "1"][1]
    assert not MerchantWallet.objects.exists()
    assert not Product.objects.filter(is_listed=True).exists()


@pytest.mark.parametrize(("cost", "kept"), [("0.60", Decimal("0.60")), ("60", None)])
def test_only_the_platforms_own_goods_get_their_cost_price_if_it_is_likely(shop, cost, kept):
    shop.sql(
        lambda cursor: cursor.execute(f"ALTER TABLE eb_store_product_attr_value ADD cost CHAR(9) DEFAULT '{cost}'")
    )
    shop.run()
    assert list(Sku.objects.exclude(cost_price=None).values_list("product__name", "cost_price")) == (
        [("待审", kept)] if kept else []
    )


def test_a_source_that_cannot_be_used_is_refused_before_anything_is_written(shop, tmp_path):
    before = everything()
    with pytest.raises(CommandError, match="File exists"):
        call_command("import_crmeb", shop.url, "--report", shop.file)
    with pytest.raises(CommandError, match="letters, digits"):
        shop.run("--prefix", "eb`")
    shop.sql(lambda cursor: cursor.execute("ALTER TABLE eb_store_product_attr_value DROP COLUMN price"))
    with pytest.raises(CommandError, match="lacks these columns: price"):
        shop.run()
    for shop.url, cause in (("crmeb", "mysql://"), (f"sqlite:///{tmp_path}/none.db", "unable to open")):
        with pytest.raises(CommandError, match=cause):
            shop.run()
    assert everything() == before


@pytest.mark.mariadb
def test_a_mysql_source_is_read_on_a_connection_that_cannot_write(tmp_path):
    name, shop = f"{connection.settings_dict['NAME']}_crmeb", Shop(tmp_path)
    shop.url = f"{os.environ['DATABASE_URL'].rpartition('/')[0]}/{name}"
    with closing(connection.copy()) as server, server.cursor() as cursor:
        cursor.execute(f"CREATE DATABASE {name} CHARACTER SET utf8mb4")
        try:
            cursor.execute(f"USE {name}")
            crmeb.build(cursor, "%s")
            shop.run()
            with source.open_source(shop.url, "eb_") as opened, pytest.raises(DatabaseError, match="READ ONLY"):
                opened._connection.cursor().execute("DELETE FROM eb_user")
        finally:
            cursor.execute(f"DROP DATABASE {name}")
    assert_money_and_stock()
