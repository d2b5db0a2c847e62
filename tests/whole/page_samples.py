"""A real address on the demo for each page or file that is not one of a record's usual pages."""

from django.apps import apps
from django.contrib import admin
from django.contrib.contenttypes.models import ContentType

from apps.accounts.commands.emails import confirmation_path
from apps.accounts.resets import reset_path
from apps.core.admin import merchants
from apps.core.commands import Context
from apps.core.operations.commands import start_export
from apps.core.operations.files import result_link
from apps.core.operations.running import carry_out
from apps.core.scopes.filter import scoped
from apps.farm.production import timeline
from apps.fulfillment.lots.trace_codes import trace_path
from apps.storefront import own_data
from apps.trace.public import standing_materials
from tests.helpers import corrupt
from tests.whole.api_samples import field_photo, rows

POSTED = (
    "/logout/",
    "/setlang/",
    "/read-all/",
    "/picture/",
    "/export/*/",
    "/payment-callbacks/*",
    "/tracking-pushes/*",
)
QUERIES = {
    "/admin/autocomplete/": "?app_label=catalog&model_name=product&field_name=merchant",
    "/merchant/autocomplete/": "?app_label=catalog&model_name=sku&field_name=product",
}


def export():
    return rows("core.Operation", result_file_id__isnull=False, requested_by_id__isnull=False).first()


def give_a_record(manager, model):
    """For the two portal pages that the demo leaves empty."""
    handed_over = {
        "wallets.Recovery": {"user": None, "merchant": manager.merchant},
        "core.Operation": {"requested_by_id": manager.pk, "merchant_id": manager.merchant_id},
    }
    if values := handed_over.get(model._meta.label):
        corrupt(model.objects.earliest("pk"), **values)


def trace_file():
    for archive in rows("trace.Archive", status="published"):
        for material in standing_materials(archive.current_published_version):
            return archive.public_code, material.attachment.stored_name
    raise AssertionError("no published archive has a file")


def values_for(route, users):
    """What stands in place of the route's stars."""
    published = timeline.published().order_by().values("published_version")
    fixed = {
        "/merchant/core/operation/import/*/": lambda: ["fulfillment.fulfillment"],
        "/merchant/core/operation/import/*/template/": lambda: ["fulfillment.fulfillment"],
        "/shop/cashier/*/": lambda: [1],
        "/shop/play-cashier/*/": lambda: [rows("payments.Payment", account="demo", status="succeeded").first()],
        "/shop/s/*/*": lambda: ["product", rows("catalog.Product", is_featured=True).first().pk],
        "/shop/my-data/*": lambda: [own_data.sign(users["stranger"], "en")],
        "/t/*": lambda: trace_file()[:1],
        "/t/*/*": trace_file,
        "/t/parcel/*": lambda: [trace_path(rows("purchases.Pickup").first().pickup_no).split("/")[-1]],
        "/images/*": lambda: [rows("attachments.Attachment", is_public=True).first().stored_name],
        "/evidence/*": lambda: [field_photo(users["field"]).pk],
        "/api/v1/field-photos/*": lambda: [timeline.public_files(published).first().attachment_no],
        "/api/v1/payment-callbacks/*": lambda: ["alipay"],
        "/api/v1/tracking-pushes/*": lambda: [1],
        "/reset/*/*/": lambda: reset_path(users["stranger"]).split("/")[2:4],
        "/email/*/": lambda: confirmation_path(users["stranger"].pk, "a@example.com").split("/")[2:3],
        "/operation-results/*": lambda: [link_to_an_export(users["operator"]).split("/")[-1]],
        "/admin/buyers/*/": lambda: [users["buyer"].pk],
        "/admin/buyers/*/*/": lambda: [users["buyer"].pk, "wallets.bill"],
        "/admin/accounts/user/*/access/": lambda: [users["field"].pk],
        "/admin/explain/bill/*/": lambda: [rows("wallets.Bill").first().pk],
        "/admin/explain/merchant-bill/*/": lambda: [rows("wallets.MerchantBill").first().pk],
        "/admin/explain/ledger-row/*/": lambda: [rows("settlement.LedgerRow").first().pk],
        "/admin/month-end/*/*/": lambda: ["wallets", "order_payment"],
        "/admin/owed/*/": lambda: ["wallets"],
        "/admin/forecast/*/": lambda: [rows("activities.Batch", status="consigning").first().pk],
        "/merchant/sales/*/": lambda: ["sales"],
        "/merchant/coming/*/": lambda: ["supplies"],
        "/admin/incidents/recall/outputbatch/*/": lambda: [rows("harvest.OutputBatch").first().pk],
        "/admin/incidents/recall/supply/*/": lambda: [rows("supply.Supply").first().pk],
        "/admin/incidents/recall/lot/*/": lambda: [rows("catalog.Lot", origin="stock").first().pk],
    }
    on_either_site = {
        "*": lambda: ["nowhere"],
        "*/": lambda: ["wallets"],
        "r/*/*/": lambda: [ContentType.objects.get_for_model(users["buyer"]).pk, users["buyer"].pk],
        "handbook/*/": lambda: ["operator"],
        "handbook/images/*": lambda: ["merchant-home.png"],
        "core/operation/*/file/": lambda: [export().pk],
        "core/operation/export/*/": lambda: ["orders.order"],
        "core/operation/import/*/": lambda: ["catalog.product"],
        "core/operation/import/*/template/": lambda: ["catalog.product"],
        "core/operation/bulk/*/": lambda: ["WALLET_TOP_UP_APPROVE"],
    }
    known = fixed.get(route) or on_either_site.get(route.split("/", 2)[-1])
    return known() if known else of_a_record(route, users)


def link_to_an_export(user):
    operation = start_export(Context(user), model="places.farm")
    carry_out(Context(), operation)
    return result_link(operation, user)


def of_a_record(route, users):
    """For `/site/app/model/*/...`: a record, and if the route takes one, a column of it that holds a file."""
    site, app, name = route.split("/")[1:4]
    model = apps.get_model(app, name)
    found = model._default_manager.order_by("pk")
    found = scoped(users["manager"], found) if site == "merchant" else found
    if route.count("*") == 1:
        return [found.first().pk]
    page = (merchants.site if site == "merchant" else admin.site).get_model_admin(model)
    column = page.file_fields[0]
    row = found.filter(**{f"{column}__isnull": False}).first() or found.first()
    if not getattr(row, column):
        corrupt(row, **{column: rows("attachments.Attachment").last()})
    return [row.pk, column]


def address_of(route, users):
    address = route.replace("*", "{}").format(*(values_for(route, users) if "*" in route else ()))
    return "POST" if route.endswith(POSTED) else "GET", address + QUERIES.get(route, "")
