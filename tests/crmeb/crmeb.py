"""A small CRMEB database with the dirt that real ones have. Only the columns that an importer reads are there."""

import bcrypt

PASSWORD = "旧密码 secret"
LONG_PASSWORD = "长" * 30


def php_hash(password):
    return "$2y" + bcrypt.hashpw(password.encode()[:72], bcrypt.gensalt(4)).decode()[3:]


PWD = php_hash(PASSWORD)
DECIMALS = (
    "now_money",
    "mer_money",
    "commission_rate",
    "price",
    "weight",
    "volume",
    "first",
    "first_price",
    "continue",
    "continue_price",
)
TABLES = {
    "merchant": (
        "mer_id mer_name mer_phone mer_address status is_trader commission_rate mer_money is_del",
        (1, "自营店", "", "", 1, 1, "0", "5.00", 0),
        (2, "山坡果园", "0571-88880000", "山坡路 1 号", 1, 0, "2.50", "1200.50", 0),
        (3, "山坡果园", "见名片", "", 0, 0, "-1", "0", 0),
        (4, "已注销的店", "", "", 1, 0, None, "0", 1),
        (5, "注销但有余额", "", "", 1, 0, None, "8.00", 1),
    ),
    "merchant_admin": (
        "merchant_admin_id mer_id account pwd status level is_del",
        (1, 2, "orchard", PWD, 1, 0, 0),
        (2, 2, "packer", PWD, 1, 1, 0),
        (3, 99, "orphan", PWD, 1, 0, 0),
        (4, 1, "own", PWD, 1, 0, 0),
    ),
    "wechat_user": (
        "wechat_user_id unionid routine_openid openid",
        (1, "union-1", "open-1", "web-1"),
        (2, None, "open-1", ""),
    ),
    "user": (
        "uid account phone pwd nickname now_money status wechat_user_id is_del",
        (1, "13800000001", "13800000001", PWD, "🍎买家", "100.10", 1, 1, 0),
        (2, "13800000001", "13800000001", php_hash(LONG_PASSWORD), "=1+1", "0.01", 1, 2, 0),
        (3, "ORCHARD", "13800000003", "e10adc3949ba59abbe56e057f20f883e", "名" * 60, "-3.00", 1, 0, 0),
        (4, "", None, "", None, "0", 0, 7, 0),
        (5, "gone", "", PWD, "", "0", 1, 0, 1),
    ),
    "user_address": (
        "address_id uid real_name phone province city district detail is_default is_del",
        (1, 1, "收件人", "\u202d+86 138 - 0000 - 0001\u202c", "浙江", "杭州市", "西湖区", "一号", 1, 0),
        (2, 1, "收件人", "8888 1234", "北京市", "市辖区", "朝阳区", "二号", 1, 0),
        (3, 1, "收件人", "13800000001", "北京市", "北京市", "崇文区", "三号", 0, 0),
        (4, 1, "收件人", "none", "浙江省", "杭州市", "西湖区", "四号", 0, 0),
        (5, 5, "收件人", "13800000001", "浙江省", "杭州市", "西湖区", "五号", 0, 0),
        (6, 2, "收件人", "13800000001", "江苏省", "", "鼓楼区", "六号", 0, 0),
    ),
    "system_city": (
        "city_id name area_code",
        (10, "浙江省", "330000000000"),
        (11, "杭州市", "330100000000"),
        (12, "宁波市", "330200000000"),
        (20, "新疆", "650000000000"),
        (30, "北京市", "110000000000"),
        (40, "某街道", "330106001000"),
    ),
    "shipping_template": (
        "shipping_template_id mer_id name type appoint undelivery",
        (1, 2, "按重量", 1, 1, 1),
        (2, 2, "两个默认", 0, 0, 1),
        (3, 2, "哪里都不送", 0, 0, 2),
        (4, 3, "别家的", 0, 0, 0),
    ),
    "shipping_template_region": (
        "shipping_template_region_id temp_id city_id first first_price continue continue_price",
        (1, 1, "0", "1", "12", "1", "5"),
        (2, 1, "/11/30/", "1", "6", "1", "1"),
        (3, 1, "10/40/999", "1", "8", "0", "2"),
        (4, 1, "/12/", "1", "7", "0.5", "1"),
        (5, 1, "", "1", "99", "1", "99"),
        (6, 2, "0", "1", "3", "1", "0"),
        (7, 2, "/0/", "1", "4", "1", "0"),
    ),
    "shipping_template_free": (
        "temp_id city_id number price",
        (1, "/30/", 10, "200"),
        (1, "//", 0, "0"),
        (2, "0", 0, "0"),
    ),
    "shipping_template_undelivery": ("temp_id city_id", (1, "20")),
    "store_product": (
        "product_id mer_id store_name store_info image unit_name temp_id status is_show product_type stock is_del",
        (1, 2, "苹果", "<b>甜</b>", "https://example.com/a.jpg", "箱", 1, 1, 1, 0, 99, 0),
        (2, 2, "苹果秒杀", "", "", "箱", 1, 1, 1, 1, 0, 0),
        (3, 2, "梨", "", "/uploads/b.jpg", "", 4, 1, 1, 0, 0, 0),
        (4, 4, "孤儿", "", "", "个", 0, 1, 1, 0, 0, 0),
        (5, 1, "待审", "", "", "个", 0, 0, 1, 0, 6, 0),
    ),
    "store_product_attr_value": (
        "product_id unique sku stock price weight volume bar_code",
        (1, "a1", "5 斤", 30, "39.90", "2.50", "0", "007"),
        (1, "a2", "10 斤", -2, "69.90", "0", "0", ""),
        (1, "a3", "赠品", 1, "0", "1", "0", ""),
        (2, "a1", "5 斤", 5, "9.90", "2.50", "0", ""),
        (3, "b1", "", 0, "10.00", "0", "0", ""),
        (5, "c1", "", 3, "1.00", "0", "0", ""),
        (5, "c1", "", 3, "1.00", "0", "0", ""),
    ),
}


def build(cursor, mark, prefix="eb_", tables=TABLES):
    for name, (header, *rows) in tables.items():
        columns = []
        for position, column in enumerate(header.split()):
            is_int = any(type(row[position]) is int for row in rows)
            kind = "DECIMAL(10,2)" if column in DECIMALS else "INT" if is_int else "VARCHAR(255)"
            columns.append(f"`{column}` {kind}")
        cursor.execute(f"CREATE TABLE `{prefix}{name}` ({', '.join(columns)})")
        cursor.executemany(f"INSERT INTO `{prefix}{name}` VALUES ({', '.join([mark] * len(columns))})", rows)
