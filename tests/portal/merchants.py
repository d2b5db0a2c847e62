"""Merchant staff, and their side of the portal."""

import io
import uuid

from openpyxl import load_workbook

from apps.accounts.models import Role
from tests.factories import BuyerFactory, MerchantFactory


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


def sheet(reply):
    return list(load_workbook(io.BytesIO(reply.getvalue())).active.values)
