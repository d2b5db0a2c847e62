"""Merchant staff, and their side of the portal."""

import io
import uuid

from openpyxl import load_workbook

from apps.accounts.models import Role
from apps.core.operations.models import Operation
from apps.core.operations.running import carry_out
from tests.factories import BuyerFactory, MerchantFactory
from tests.helpers import by


def colleague(merchant=None, role="merchant"):
    user = BuyerFactory(kind="merchant", merchant=merchant or MerchantFactory())
    user.groups.set([Role.objects.get(name=role)])
    return user


def list_url(model):
    return f"/merchant/{model._meta.app_label}/{model._meta.model_name}/"


def page_url(row):
    return f"{list_url(type(row))}{row.pk}/"


def run(client, command, row=None, **data):
    """Post a command's dialog."""
    page = page_url(row) if row else list_url(command.model)
    return client.post(f"{page}do/{command.code}/", {"request_key": uuid.uuid4().hex, **data})


def export(client, model, query=""):
    address = f"/merchant/core/operation/export/{model._meta.label_lower}/?{query}"
    return client.post(address, {"request_key": uuid.uuid4().hex})


def exported(client, model, query=""):
    """The reply that holds the file."""
    started = export(client, model, query)
    carry_out(by(None), Operation.objects.latest("pk"))
    return client.get(f"{started.url}file/", follow=True)


def sheet(reply):
    return list(load_workbook(io.BytesIO(reply.getvalue())).active.values)
