"""For each operation of the API, a request that succeeds on the demo, for the fuzzer and the access matrix."""

import base64
import uuid
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache as memoized

from django.apps import apps
from django.core.cache import cache
from django.db import transaction
from django.test import Client
from django.urls import resolve
from django_otp.oath import totp
from drf_spectacular.generators import EndpointEnumerator

from apps.accounts.models import User
from apps.catalog.models import Sku
from apps.cloud.purchases.pickup.vouchers import voucher_code
from apps.core.scopes.filter import scoped
from apps.farm.harvest.queries import warehouses_of
from apps.fulfillment.models import Fulfillment
from apps.notifications.models import Message
from apps.overseas.inventory.queries import merge_block, surveyed
from tests.attachments.files import encoded, posted
from tests.factories import PASSWORD, BuyerFactory
from tests.helpers import Api, corrupt
from tests.imports import preview

# Who tries a root's routes, in turn. A buyer's row is tried by its owner.
ACCOUNTS = {"v1": ["buyer"], "field": ["field", "operator", "desk"], "pda": ["pda"], "platform": ["operator", "admin"]}
# Their successes are tested against stand-ins for the providers, in tests/accounts and tests/payments.
NEED_A_PROVIDER = {
    "POST /api/v1/auth/wechat",
    "POST /api/v1/me/wechat",
    "POST /api/v1/me/phone",
    "POST /api/v1/auth/wechat-web",
    "POST /api/v1/me/wechat-web",
    "POST /api/v1/me/wechat-payer",
    "POST /api/v1/auth/sms",
    "POST /api/v1/auth/sms-password",
    "POST /api/v1/me/sms-phone",
    "POST /api/v1/wallet/top-up-returns",
    "POST /api/v1/payments/{id}/launch",
}


@memoized
def document():
    return Client().get("/api/schema/?format=json", headers={"Accept-Language": "en"}).content


def operations():
    found = EndpointEnumerator().get_api_endpoints()
    return [f"{method} {path.replace('{pk}', '{id}')}" for path, _regex, method, _view in found if "/v1/" in path]


@contextmanager
def undone():
    cache.clear()  # The rate limits.
    block = transaction.atomic()
    block._from_testcase = True  # Which the overseas gateway overlooks.
    with block:
        yield
        transaction.set_rollback(True)


@dataclass
class Sample:
    operation: str
    user: User
    path: dict
    data: dict = field(default_factory=dict)

    def send(self, api):
        method, template = self.operation.split()
        url = template.format(**self.path)
        if method == "GET":
            return api.get(url, self.data)
        files = {"file": posted(*self.data["file"])} if "file" in self.data else {}
        send = getattr(api, method.lower())
        options = {"format": "multipart" if files else "json", "HTTP_IDEMPOTENCY_KEY": uuid.uuid4().hex}
        return send(url, self.data | files, **options)


def rows(label, **lookups):
    return apps.get_model(label)._default_manager.filter(**lookups).order_by("-pk")


def field_photo(worker):
    photos = rows("attachments.Evidence", status="bound", service=worker)
    return next(photo for photo in photos if photo.record._meta.app_label == "production")


class Bodies:
    """What an operation is sent, by the end of its path. A method may first bring `row` into the state it needs."""

    def __init__(self, user, row, path):
        self.user, self.row, self.path = user, row, path

    def of(self, operation):
        words = [word.replace("-", "_") for word in operation.split("/")[2:] if "{" not in word]
        names = [f"{operation.split()[0].lower()}_{'_'.join(words[start:])}" for start in range(len(words))]
        known = next((name for name in names if hasattr(self, name)), None)
        return getattr(self, known)() if known else {} if operation.startswith("GET") else {"reason": "A reason"}

    def call(self, path, data=None, root="/api/v1/", **options):
        api = Api(self.user, root)
        return (api.get(path) if data is None else api.post(path, data, **options)).json()

    # Accounts

    def post_login(self):
        return {"username": self.user.username, "password": PASSWORD}

    def post_register(self):
        return {"username": "newcomer", "password": PASSWORD}

    def post_password(self):
        return {"old_password": PASSWORD, "new_password": f"{PASSWORD}!"}

    def post_sms_codes(self):
        return {"phone": "13900139000"}

    def post_top_ups(self):
        return {"amount": "10.00", "method": "alipay_qr"}

    def post_two_step(self):
        key = "ab" * 20
        return {"password": PASSWORD, "key": key, "code": f"{totp(bytes.fromhex(key)):06}"}

    def patch_me(self):
        return {"name": "A name"}

    def post_me_consents(self):
        return {"agreement_ids": [each["id"] for each in self.call("site")["agreements"]]}

    def post_me_closing(self):
        self.user = BuyerFactory()
        return {"password": PASSWORD}

    def post_addresses_split(self):
        return {"text": "王某 13800138000 浙江省杭州市西湖区示例路 1 号"}

    def post_withdrawals(self):
        return {"amount": "10.00", "account_type": "alipay", "account_name": "A name", "account_no": "13800138000"}

    def post_withdrawals_cancel(self):
        self.path["id"] = self.call("wallet/withdrawals", self.post_withdrawals()).get("id", 0)
        return {}

    # The shop

    def post_addresses(self):
        region = {"province_code": "330000", "city_code": "330100", "district_code": "330106"}
        return {"name": "A name", "phone": "13800138000", "detail": "1 Lake Road", **region}

    post_addresses_edit = post_addresses

    def address(self):
        return {"address_id": self.call("addresses", self.post_addresses())["id"]}

    def post_addresses_remove(self):
        return {"ids": [self.address()["address_id"]]}

    def post_cart(self):
        listed = [product["id"] for product in self.call("products?consigned=false")["results"]]
        return {"sku_id": Sku.objects.filter(product__in=listed, stock__gt=5).earliest("pk").pk, "quantity": "1"}

    def post_cart_quantity(self):
        self.path["id"] = self.call("cart", self.post_cart())["id"]
        return {"quantity": "2"}

    def post_cart_remove(self):
        return {"sku_ids": [self.call("cart", self.post_cart())["sku_id"]]}

    def post_coupons(self):
        self.user = User.objects.get(username="holder1")
        return {"offer_id": self.call("coupon-offers")["results"][0]["id"]}

    def post_group_orders(self):
        return {"lines": [self.post_cart()], **self.address()}

    post_group_orders_quote = post_group_orders

    def post_group_orders_pay(self):
        self.path["id"] = self.call("group-orders", self.post_group_orders())["id"]
        return {"method": "balance"}

    post_group_orders_cancel = post_group_orders_pay

    def post_after_sales(self):
        return {
            "kind": "money_only",
            "reason": "A reason",
            "lines": [{"line_id": line.pk, "quantity": "1"} for line in self.row.lines.all()],
        }

    post_orders_refund_quote = post_after_sales

    def post_refund_photos(self):
        return {"file": (encoded(), "photo.jpg")}

    def get_refund_photos(self):
        photo = rows("attachments.Evidence", business_type="orders_aftersale").first()
        self.user, self.path["id"] = photo.record.user, photo.pk
        return {}

    def post_send_back(self):
        return {"carrier": "SF", "tracking_no": "SF123456789"}

    # The cloud warehouse, and deliveries

    def post_confirmations(self):
        running = [sale for sale in self.call("cloud/activities")["results"] if sale["phase"] == "running"]
        return {"activity_sku_id": running[0]["skus"][0]["id"], "quantity": "1"}

    def post_purchases(self):
        return {"confirmation_token": self.call("cloud/confirmations", self.post_confirmations())["confirmation_token"]}

    def post_purchases_pay(self):
        self.path["id"] = self.call("cloud/purchases", self.post_purchases())["id"]
        return {"method": "balance"}

    def post_choice(self):
        return {"disposition": "consign"}

    post_freight_quote = post_freight_orders = post_address = address

    def post_cloud_freight_orders_pay(self):
        for purchase in rows("purchases.Purchase", status="awaiting_choice"):
            self.user = purchase.user
            order = self.call(f"cloud/purchases/{purchase.pk}/freight-orders", self.address())
            if order.get("status") == "unpaid":
                self.path["id"] = order["id"]
                break
        return {"method": "balance"}

    post_cloud_freight_orders_cancel = post_cloud_freight_orders_pay

    def post_farm_freight_orders_pay(self):
        for delivery in rows("fulfillment.Fulfillment", status__in=Fulfillment.WITH_BUYER):
            self.user = delivery.user
            part = self.call(f"fulfillments/{delivery.pk}/split", self.one())  # Its buyer pays for an extra parcel.
            order = self.call(f"fulfillments/{part.get('id', 0)}/address", self.address()).get("freight_order")
            if order and order["status"] == "unpaid":
                self.path["id"] = order["id"]
                break
        return {"method": "balance"}

    def one(self):
        return {"quantity": "1"}

    post_split = post_pack = one

    def post_ship(self):
        return {"carrier_code": "SF", "tracking_no": "SF123456789"}

    def post_verify(self):
        return {"voucher_code": voucher_code(self.row), "quantity": "1"}

    def post_lookup(self):
        return {"voucher_code": voucher_code(scoped(self.user, rows("purchases.Pickup", status="pending")).first())}

    # The service desk

    post_orders_refund = post_after_sales

    def post_orders_address(self):
        same = {"name": self.row.receiver_name, "phone": self.row.receiver_phone}
        return {**same, "district_code": self.row.district_code, "detail": "2 Lake Road", "reason": "A reason"}

    def post_approvals_withdraw(self):
        self.user = User.objects.get(username="desk")
        corrupt(self.row, requested_by=self.user)
        return {}

    def get_buyers(self):
        return {"q": "buyer"}

    def post_notes(self):
        return {"text": "A note"}

    def post_supply_deliveries_inspect(self):
        return {"accepted_qty": "1", "rejected_qty": "0", "pending_qty": "0"}

    def post_supply_inspections_inspect(self):
        return {"accepted_qty": str(self.row.pending_inspection_qty), "rejected_qty": "0", "pending_qty": "0"}

    def post_output_inspections_inspect(self):
        return {"qualified_qty": "0", "rejected_qty": "1"}

    # The farm

    def post_land_orders(self):
        plan = self.call("land-plans")["results"][-1]
        return {"plan_id": plan["id"], "crop_id": plan["crops"][0]["id"]}

    def post_adoption_orders(self):
        return {"plan_id": max(self.call("adoption-plans")["results"], key=lambda plan: int(plan["left_qty"]))["id"]}

    def post_give_up(self):
        return {"quantity": "1", "reason": "A reason"}

    def get_refund_quote(self):
        return {"kind": "give_up"}

    def post_barcodes(self):
        return {"image": base64.b64encode(encoded()).decode()}

    def post_evidence(self):
        task = scoped(self.user, rows("production.Task")).first()
        return {"file": (encoded(), "photo.jpg"), "scope_object_type": "task", "scope_object_id": task.pk}

    def get_evidence_file(self):
        self.path["id"] = field_photo(self.user).pk
        return {}

    def post_discard(self):
        upload = self.post_evidence() | {"file": posted()}
        self.path["id"] = self.call("evidence", upload, "/api/field/v1/", format="multipart")["id"]
        return {}

    def post_records(self):
        return {"event_type": self.call("work-types", root="/api/field/v1/")[0]["code"], "content": "All is well"}

    post_revise = post_records

    def post_submit(self):
        draft = self.post_records() | {"as_draft": True}
        path = f"production-batches/{self.row.production_batch_id}/records"
        self.path["id"] = self.call(path, draft, "/api/field/v1/").get("id", 0)
        return {}

    def post_harvest_sources_report(self):
        return {"quantity": "1", "shelf_days": 5, "warehouse": min(store.pk for store in warehouses_of(self.row))}

    def post_incident_subjects_report(self):
        kinds = self.call("incident-types", root="/api/field/v1/")
        return {"event_type": kinds[0]["code"], "severity": 1, "reason": "A reason"}

    # The overseas warehouse

    def pallets(self):
        return rows("inventory.StockPallet", in_use=True, warehouse_id=self.row.pk)

    def get_lookup(self):
        return {"code": getattr(self.pallets().first(), "pallet_code", "")}

    get_count_sheet = get_lookup

    def post_pda_v1_evidence(self):
        place = {"scope_object_type": "overseas_warehouse", "scope_object_id": rows("resources.Warehouse").last().pk}
        return {"file": (encoded(), "photo.jpg"), **place}

    def uploaded(self):
        upload = self.post_pda_v1_evidence() | {"file": posted()}
        return self.call("evidence", upload, "/api/pda/v1/", format="multipart")["id"]

    def post_pda_v1_evidence_discard(self):
        self.path["id"] = self.uploaded()
        return {}

    def get_pda_v1_evidence_file(self):
        self.path["id"] = rows("attachments.Evidence", business_type="ll_inventory_pallet").first().pk
        return {}

    def post_photos(self):
        return {"evidence": [self.uploaded()]}

    def post_count(self):
        return {"countedQty": self.row.standing_qty}

    def post_positions_hold(self):
        return {"quantity": 1, "reason": "A reason"}

    post_positions_split = post_positions_hold

    def post_merge(self):
        others = rows("inventory.StockPallet", in_use=True, warehouse_id=self.row.warehouse_id).exclude(pk=self.row.pk)
        onto = next(pallet for pallet in surveyed(others) if not merge_block(pallet))
        return {"palletCode": onto.pallet_code, "reason": "A reason"}

    def post_suggestions(self):
        return {"palletIds": [pallet.pk for pallet in self.pallets()[:3]]}

    def post_locations(self):
        return {"locationCode": "Z-99-99", "zoneCode": "Z"}

    put_locations = post_locations

    def post_move(self):
        pallet = self.call(f"pallets/{self.row.pk}", root="/api/pda/v1/")
        asked = {"palletIds": [self.row.pk]}
        (offer,) = self.call(f"warehouses/{self.row.warehouse_id}/suggestions", asked, "/api/pda/v1/")
        source, target = pallet["location"] or {}, offer["location"] or {}
        free = rows("resources.Location", warehouse=self.row.warehouse_id, location_type="NORMAL", status="IDLE")
        return {
            "locationCode": target.get("locationCode") or free.filter(enabled=True).first().location_code,
            "palletVersion": pallet["palletVersion"],
            "sourceLocationId": source.get("id"),
            "sourceLocationVersion": source.get("version"),
            "reason": "A reason",
        }

    def post_batch(self):
        self.row = rows("inventory.StockPallet", in_use=True, location_type="NORMAL").first()
        return {"items": [self.post_move() | {"palletId": self.row.pk}], "reason": "A reason"}

    def post_add_pallet(self):
        return {}

    def carton(self, status):
        carton, entry = self.row.cartons.filter(status=status).first(), self.row.pallets.order_by("pk").last()
        pallet = (carton and carton.pallet) or (entry and entry.pallet)
        return {"cartonCode": carton and carton.carton_code, "palletCode": pallet and pallet.pallet_code}

    def post_scan(self):
        return self.carton("EXPECTED")

    def post_undo_scan(self):
        return self.carton("SCANNED")

    post_post_pallet = post_undo_scan

    def post_inbound_plans_complete(self):
        self.call(f"inbound-plans/{self.row.pk}/post-pallet", self.carton("SCANNED"), "/api/pda/v1/")
        return {"acceptShortage": True}

    def post_pick(self):
        return {"palletCode": self.row.pallet.pallet_code, "quantity": "1"}

    def pick(self, task):
        picked = {"palletCode": task.pallet.pallet_code, "quantity": str(task.open_qty)}
        self.call(f"pick-tasks/{task.pk}/pick", picked, "/api/pda/v1/")

    def post_undo(self):
        self.pick(self.row)
        return {}

    def post_load(self):
        for task in self.row.tasks.filter(status="PENDING"):
            self.pick(task)
        return {"vehicle": "TRUCK-1"}

    def post_depart(self):
        self.call(f"outbound-orders/{self.row.pk}/load", self.post_load(), "/api/pda/v1/")
        return {}

    def post_inbound_plans(self):
        lines = [{"skuCode": "MUG-01", "quantity": "24", "cartonCode": "C1"}]
        return {"warehouseCode": "LAX1", "customerCode": "HOME", "containerNo": "DEMU1000099", "lines": lines}

    def post_outbound_orders(self):
        lines = [{"skuCode": "MUG-01", "quantity": "2"}]
        return {"warehouseCode": "LAX1", "customerCode": "HOME", "shipTo": "Ontario, CA", "lines": lines}

    def post_load_order(self):
        order = self.row.orders.first()
        for task in order.tasks.filter(status="PENDING") if order else ():
            self.pick(task)
        return {"code": getattr(order, "order_no", "")}

    def post_loads_depart(self):
        self.call(f"loads/{self.row.pk}/load-order", self.post_load_order(), "/api/pda/v1/")
        return {}

    # Operations

    def post_exports(self):
        return {"model": "orders.order", "query": "status__exact=paid"}

    def post_imports(self):
        lines = f"商户,商品名称,单位,规格,售价\n{rows('accounts.Merchant').first().name},柿子,箱,5 斤,39.90\n"
        return {"model": "catalog.product", "file": (lines.encode(), "products.csv")}

    def post_confirm(self):
        self.path["operationNo"] = preview("catalog.product", self.post_imports()["file"][0], self.user).operation_no
        return {}

    def post_bulk_commands(self):
        return {"code": "WALLET_TOP_UP_APPROVE", "ids": [rows("wallets.TopUp").first().pk]}

    def post_operations_cancel(self):
        self.path["operationNo"] = self.call("operations/exports", self.post_exports(), "/api/platform/v1/")[
            "operationNo"
        ]
        return {}


# Routes whose view does not name the model that their path leads to.
MODELS = {
    "/api/v1/share/": "catalog.Product",
    "/api/v1/trace/": "trace.Archive",
    "/api/v1/land-orders/": "land.LandOrder",
    "/api/v1/adoption-orders/": "adoption.AdoptionOrder",
    "/api/v1/products/": "catalog.Product",
    "/api/pda/v1/evidence/": "resources.Warehouse",
    "/api/field/v1/incident-subjects/": "places.Plot",
}


def model_of(template):
    if label := next((label for prefix, label in MODELS.items() if template.startswith(prefix)), None):
        return apps.get_model(label)
    if template.endswith("{warehouseId}/locations"):
        return apps.get_model("resources.Warehouse")
    view = resolve(template.format(id=1, warehouseId=1, operationNo=1)).func.cls
    return view.serializer_class.Meta.model if view.queryset is None else view.queryset.model


def path_to(row, template):
    values = {
        **dict.fromkeys(("id", "row_id", "key"), row.pk),
        "kind": "product" if "/share/" in template else "plot",
        "warehouseId": getattr(row, "warehouse_id", row.pk),
        "operationNo": getattr(row, "operation_no", None),
        "code": getattr(row, "public_code", None),
    }
    return {name: value for name, value in values.items() if f"{{{name}}}" in template}


def targets(template):
    """Each account with each row that it might use the route on."""
    names = ACCOUNTS[template.split("/")[2]]
    users = [User.objects.get(username=name) for name in names]
    if "{" not in template:
        return [(user, None) for user in users]
    model = model_of(template)
    found = Message.of(users[0].pk) if model is Message else model._default_manager.all()
    owner = getattr(getattr(model, "scope", None), "owner", "")
    if names == ["buyer"] and owner:
        buyers = User.objects.filter(kind=User.Kind.BUYER).in_bulk()
        owners = dict(found.values_list("pk", owner))
        return [(buyers[owners[row.pk]], row) for row in found.order_by("-pk") if owners[row.pk] in buyers]
    return [(user, row) for user in users for row in found.order_by("-pk")]


def working_sample(operation):
    """Leaves behind whatever had to be prepared for it. Without a provider, it is only well formed."""
    template, refusals, clients = operation.split()[1], set(), memoized(lambda user: Api(user, ""))
    for user, row in targets(template):
        cache.clear()
        bodies = Bodies(user, row, path_to(row, template) if row else {})
        data = bodies.of(operation)
        sample = Sample(operation, bodies.user, bodies.path, data)
        api = clients(sample.user)
        with undone():
            reply = sample.send(api)
        if reply.status_code < 300 or operation in NEED_A_PROVIDER:
            return sample
        refusals.add(reply.json()["message"])
    raise AssertionError(f"{operation} succeeds on no row of the demo: {sorted(refusals)[:8]}")
