from collections.abc import Sequence

from django import forms
from django.utils.translation import gettext_lazy as _

from apps.core import errors
from apps.core.commands import Context
from apps.core.operations.master_data import find, one_by_one
from apps.core.operations.sheets import Loaded, Sheet, Upload, importable
from apps.core.spreadsheets import Column, Row
from apps.core.spreadsheets.files import MAX_ROWS
from apps.overseas.inventory import lists, opening
from apps.overseas.inventory.commands import import_opening_stock
from apps.overseas.inventory.commands.inbound import PLAN, create_plan
from apps.overseas.inventory.forms import WarehouseForm
from apps.overseas.inventory.models import Customer, InboundPlan, StockPallet
from apps.overseas.resources.codes import NewCodeField, ScanField
from apps.overseas.resources.models import Warehouse

CONTAINER = ("warehouse", "customer", "container_no")


def columns() -> dict[str, Column]:
    expected = forms.DateField(required=False, help_text=_("With the year first, such as 2025-01-31."))
    return {
        "warehouse": Column(ScanField(), "仓库编码", "Warehouse", "仓库", "warehouse code"),
        "customer": Column(ScanField(), "客户编码", "Customer", "客户", "customer code"),
        "container_no": Column(NewCodeField(), "柜号", "Container no.", "集装箱号", "container"),
        **lists.carton_columns(),
        "expected_on": Column(expected, "预计到达日期", "Expected on", "预计到达", "ETA"),
    }


def add(ctx: Context, rows: Sequence[Row]) -> bool:
    first = rows[0]
    warehouse = find(ctx, Warehouse.objects.all(), first["warehouse"], "code")
    customer = find(ctx, Customer.objects.filter(warehouse_id=warehouse.pk, is_active=True), first["customer"], "code")
    days = {row["expected_on"] for row in rows} - {None}
    if len(days) > 1:
        raise errors.invalid(_("The rows of this container give different days of arrival."))
    lines = [lists.carton_line(row) for row in rows]
    plans = customer.plans.filter(container_no=first["container_no"]).exclude(status=InboundPlan.Status.CANCELLED)
    # A container comes back with other cartons, so only its cartons tell whether this is the same plan.
    for plan in plans.filter(cartons__carton_code=first["carton"]):
        planned = plan.cartons.filter(expected_qty__gt=0).values_list("sku__code", "expected_qty", "carton_code")
        if set(planned) == {line[1:] for line in lines}:
            return False
        if plan.status != InboundPlan.Status.COMPLETED:
            raise errors.invalid(_("Plan %(plan)s already lists this container with other cartons.") % {"plan": plan})
    create_plan(
        ctx, customer=customer, container_no=first["container_no"], lines=lines, expected_on=min(days, default=None)
    )
    return True


HINT = _("One row for each carton. The rows of one customer's container make one plan.")
importable(
    InboundPlan,
    Sheet(perm=PLAN, hint=HINT, columns=columns, load=one_by_one(add, CONTAINER), unique=(*CONTAINER, "carton")),
)


def load_opening_stock(upload: Upload) -> Loaded:
    warehouse, rows = upload.options["warehouse"], [lists.opening_line(row) for row in upload.rows]
    if upload.is_preview:
        opening.check(warehouse, rows)
    else:
        import_opening_stock(upload.ctx, warehouse=warehouse, rows=rows)
    units, pallets = sum(row.quantity for row in rows), len({row.pallet_code for row in rows})
    note = _("%(units)s units on %(pallets)s pallets in %(warehouse)s.")
    return Loaded({row.row for row in rows}, note=note % {"units": units, "pallets": pallets, "warehouse": warehouse})


importable(
    StockPallet,
    Sheet(
        label=import_opening_stock.label,
        perm=import_opening_stock.perm,
        hint=_("For goods that already stand in the warehouse. All rows are imported, or none."),
        form=WarehouseForm,
        columns=lists.opening_columns,
        unique=("pallet", "customer", "sku", "received"),
        max_rows=MAX_ROWS,
        load=load_opening_stock,
        in_steps=True,
    ),
)
