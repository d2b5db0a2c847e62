"""Driven by the portal's registry, so a page that is added later is walked too."""

import re

import pytest
from django.contrib.auth.models import Permission

from apps.accounts.models import Merchant, Role, User
from apps.attachments.evidence.models import Evidence
from apps.catalog.models import Product
from apps.cloud.supply.models import Supply
from apps.core.admin import MerchantPage, lists, merchants
from apps.core.admin.merchants import site
from apps.core.admin.timeline import timeline
from apps.core.commands import BUYER, COMMANDS, SIGNED_IN, SYSTEM
from apps.fulfillment.desk.page import OUTPUTS
from apps.fulfillment.models import Fulfillment
from apps.notifications.models import Message
from tests.helpers import signed_in
from tests.portal.merchants import colleague, list_url
from tests.sweeps import one_of_each
from tests.whole.lists import repeated_queries_for_one_row_and_many
from tests.whole.page_samples import give_a_record
from tests.whole.portal_walk import INTERNAL, PAGES, leaks, plant_secrets, row_urls, rows_of, walk

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.opts.label)


def almighty(username="merchant2"):
    """With every permission of the project, so that only scopes and the pages' own lists hold them back."""
    user = User.objects.get(username=username)
    user.user_permissions.set(Permission.objects.all())
    return user


@pytest.mark.parametrize("username", one_of_each(["merchant", "merchant2"], type))
def test_a_merchant_finds_nothing_of_another_nor_of_holders_buyers_or_the_platforms_staff(username):
    viewer = almighty(username)
    secrets = plant_secrets(viewer.merchant)
    visited = list(walk(viewer, PAGES))
    assert leaks(visited, secrets) == []
    opened = [url for url, status, _text in visited if status == 200]
    for kind in ("/export/", "/file/", "/do/", "?choices=", "/autocomplete/", "/change/", "?status="):
        assert any(kind in url for url in opened), kind
    assert [url for url, status, _text in visited if status not in (200, 302, 403, 404, 405)] == []
    assert [url for url, _status, text in visited if re.search(r'object \(\d+\)|href="/admin/', text)] == []


def test_the_walk_notices_a_missing_scope_and_an_internal_note(monkeypatch):
    viewer, pages = almighty(), [site.get_model_admin(Supply)]
    secrets = plant_secrets(viewer.merchant)
    theirs = Supply.objects.exclude(merchant=viewer.merchant).latest("pk").supply_no
    monkeypatch.setattr(merchants, "merchant_timeline", lambda row, *viewer: timeline(row))
    monkeypatch.setattr(lists, "scoped", lambda user, rows: rows)
    assert {theirs, INTERNAL} <= {secret for _url, secret in leaks(walk(viewer, pages), secrets)}


@each_page
def test_no_address_of_anothers_record_exists(page):
    """The record is the other merchant's if either has one, and else a buyer's."""
    viewer, other = almighty(), almighty("merchant")
    if rows_of(viewer.merchant, page.model) and not rows_of(other.merchant, page.model):
        viewer, other = other, viewer
    client = signed_in(viewer)
    rows = Message.of(other.pk) if page.model is Message else rows_of(other.merchant, page.model)
    for url in row_urls(page, rows.last() or page.model.objects.latest("pk")):
        assert client.get(url, follow=True).status_code in (403, 404), url
        assert client.post(url, {"request_key": "a" * 32}, follow=True).status_code in (403, 404, 405), url


def test_no_photo_of_anothers_record_opens_and_none_of_their_parcels_prints():
    viewer = almighty()
    client = signed_in(viewer)
    for photo in Evidence.objects.all():
        record = photo.record
        own = record and rows_of(viewer.merchant, type(record)).filter(pk=record.pk).exists()
        assert client.get(f"/evidence/{photo.pk}").status_code == (200 if own else 404)
    parcel = Fulfillment.objects.filter(status__in=Fulfillment.TO_SHIP).exclude(merchant=viewer.merchant).latest("pk")
    for output in OUTPUTS:
        reply = client.post(list_url(Fulfillment) + "desk/", {"output": output, "ids": [parcel.pk]})
        assert "can no longer be sent" in reply.text


@each_page
def test_it_names_what_it_shows(page):
    assert isinstance(page, MerchantPage)
    assert not page.other_details


@pytest.mark.parametrize("page", [page for page in PAGES if page.model is not Merchant], ids=str)  # That has no list.
def test_a_list_takes_as_many_queries_for_one_row_as_for_many(page):
    give_a_record(User.objects.get(username="merchant"), page.model)
    clients = (signed_in(user) for user in User.objects.filter(username__in=["merchant", "merchant2"]))
    client = max(clients, key=lambda client: client.get(list_url(page.model)).context["cl"].result_count)
    for_one, for_many = repeated_queries_for_one_row_and_many(client, list_url(page.model))
    assert for_one == for_many


def test_the_portal_offers_every_command_that_a_manager_may_run():
    manager = User.objects.get(username="merchant")
    for_staff = [command for command in COMMANDS.values() if command.perm not in (BUYER, SIGNED_IN, SYSTEM)]
    allowed = {command.code for command in for_staff if command.in_admin and command.permits(manager)}
    offered = {command.code for page in PAGES for command in page.commands}
    # Only buyers have a verified phone or WeChat, and a manager adds a login on the list of staff.
    assert allowed - offered == {"ACCOUNT_RELEASE_PHONE", "ACCOUNT_WECHAT_UNLINK", "MERCHANT_ADD_LOGIN"}
    assert [command.code for page in PAGES for command in page.commands if not command.permits(manager)] == []


@pytest.mark.parametrize("username", ["merchant", "merchant2"])
def test_each_demo_merchant_has_work_and_each_tile_opens_it(username):
    client = signed_in(User.objects.get(username=username))
    queues = client.get("/merchant/").context["queues"]
    assert len(queues) >= 4
    for queue in queues:
        assert queue["count"] == client.get(queue["url"]).context["cl"].result_count, queue


@pytest.mark.parametrize("role", Role.FOR_MERCHANTS)
def test_every_link_on_a_roles_home_page_opens(role):
    client = signed_in(colleague(User.objects.get(username="merchant").merchant, role))
    links = set(re.findall(r'href="(/merchant/[^"]*)"', client.get("/merchant/").text))
    assert (list_url(Product) in links) == (role in ("merchant", "merchant_goods"))
    for url in links:
        assert client.get(url.replace("&amp;", "&"), follow=True).status_code == 200, url
