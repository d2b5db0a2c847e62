import re

import pytest
from django.contrib import admin

from apps.accounts.models import Role, User
from apps.console import menu
from apps.core.admin import merchants
from apps.core.models import BusinessDefaults
from apps.core.scopes.filter import scoped
from apps.core.scopes.grants import ALL, SCOPE_ROOTS
from apps.incidents.models import INCIDENT_TYPES
from apps.orders.models import Coupon
from apps.storefront.models import ShopSettings
from tests.factories import BuyerFactory, MerchantFactory, staff
from tests.helpers import record_url, signed_in, statements
from tests.sweeps import one_of_each
from tests.whole.lists import repeated_queries_for_one_row_and_many

PAGES = [page for model, page in admin.site._registry.items() if model not in (BusinessDefaults, ShopSettings)]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.opts.label)


def list_url(page):
    return f"/admin/{page.opts.app_label}/{page.opts.model_name}/"


def any_row(page):
    return page.model._default_manager.earliest("pk")


def demo_user(username, language="zh-hans"):
    return signed_in(User.objects.get(username=username), language)


@each_page
def test_its_list_search_and_records_open_in_chinese(page, exhaustive):
    """The short form leaves to test_wording.py what that opens too."""
    client = demo_user("admin")
    request = client.get("/healthz").wsgi_request
    rows = page.get_queryset(request)
    urls = [list_url(page) + "?q=%25'%20%E7%B1%B3", record_url(rows.earliest("pk"))]
    if exhaustive:
        urls += [list_url(page), record_url(rows.latest("pk"))]
        urls += [list_url(page) + "add/"] if page.has_add_permission(request) else []
    for url in urls:
        reply = client.get(url)
        assert reply.status_code == 200, url
        assert not re.search(r"object \(\d+\)", reply.text), url


def test_every_list_of_someone_with_one_farm_opens():
    client = demo_user("farm")
    request = client.get("/healthz").wsgi_request
    replies = {
        page.opts.label: client.get(list_url(page)).status_code for page in PAGES if page.has_view_permission(request)
    }
    assert "production.ProductionBatch" in replies
    assert set(replies.values()) == {200}


@pytest.mark.parametrize("username", ["operator", "farm"])
def test_incidents_are_filtered_by_their_own_types(username):
    client, url = demo_user(username, "en"), "/admin/incidents/incident/"
    (by_type,) = (each for each in client.get(url).context["cl"].filter_specs if each.parameter_name == "event_type")
    assert dict(by_type.lookup_choices) == INCIDENT_TYPES.defaults
    assert {row.event_type_id for row in client.get(url, {"event_type": "death"}).context["cl"].result_list} == {
        "death"
    }


@each_page
def test_a_list_takes_as_many_queries_for_one_row_as_for_many(page):
    for_one, for_many = repeated_queries_for_one_row_and_many(demo_user("admin"), list_url(page))
    assert for_one == for_many


@each_page
def test_without_a_scope_its_list_is_empty_and_its_records_do_not_exist(page):
    user = staff(domains=[])
    user.user_permissions.set(user.user_permissions.model.objects.all())
    client = signed_in(user)
    if page.model is Role:  # Has no permission to give: superusers only.
        assert client.get(list_url(page)).status_code == 403
        return
    assert client.get(list_url(page)).context["cl"].result_count == 0
    assert client.get(record_url(any_row(page))).status_code == 404
    assert client.get(record_url(any_row(page)) + "change/").status_code == 404


@pytest.mark.parametrize("page", one_of_each(PAGES, lambda page: type(page).has_view_permission), ids=str)
def test_without_a_role_it_is_forbidden(page):
    assert signed_in(staff()).get(list_url(page)).status_code == 403


@each_page
def test_nothing_can_be_deleted(page):
    assert demo_user("admin").post(record_url(any_row(page)) + "delete/", {"post": "yes"}).status_code == 403


@each_page
def test_its_scope_paths_lead_to_their_roots(page):
    scope, rows = getattr(page.model, "scope", None), page.model._default_manager.all()
    assert rows.exists()
    for name, path in scope.roots.items() if scope else ():
        assert name != ALL
        assert set(rows.values_list(path, flat=True)) - {None} <= set(
            SCOPE_ROOTS[name].objects.values_list("pk", flat=True)
        )
    strangers = (
        BuyerFactory(),
        BuyerFactory(kind="merchant", merchant=MerchantFactory()),
        BuyerFactory(kind="service"),
    )
    for stranger in strangers:
        assert set(scoped(stranger, rows)) <= {stranger, stranger.merchant}


def test_the_menu_reaches_every_list():
    listed = {entry for group in menu.MENU for entry in group.entries}
    assert {model._meta.label for model in admin.site._registry} - listed == {menu.INBOX}


@pytest.mark.parametrize("username", ["admin", "operator", "reviewer", "finance"])
def test_the_home_page_takes_few_queries(username):
    client = demo_user(username)
    with statements() as seen:
        assert client.get("/admin/").status_code == 200
    assert len(seen) <= 45


def test_no_daily_list_leads_with_a_generated_number_and_each_adds_up_its_amounts():
    daily = {entry for group in menu.MENU for entry in group.daily}
    request, faults = demo_user("admin").get("/healthz").wsgi_request, []
    for page in (*(page for page in PAGES if page.opts.label in daily), *merchants.site._registry.values()):
        lead = page.column(request, page.led_columns(page.list_display)[0], linked=False)
        if re.fullmatch(r"[A-Z]{2,3}[0-9]{6}[0-9A-Z]{10}", str(lead(page.get_queryset(request).earliest("pk")))):
            faults.append(f"{page} leads with a number")
        amounts = [name for name in page.list_display if name.endswith("amount")]
        if amounts and not page.totals and page.model is not Coupon:
            faults.append(f"{page} has no totals")
    assert faults == []


def test_every_list_takes_a_period():
    client = demo_user("admin")
    request = client.get("/healthz", {"from": "1990-01-01", "to": "1990-01-31"}).wsgi_request
    dated = [page for page in PAGES if page.dated_by]
    assert {page.opts.label for page in PAGES if page not in dated} <= {
        "accounts.Role",
        "django_celery_beat.PeriodicTask",
    }
    assert [page for page in dated if page.get_changelist_instance(request).result_count] == []


@pytest.mark.parametrize("username", one_of_each(["finance", "operator", "reviewer"], type))
def test_every_link_on_a_roles_home_page_opens(username):
    client = demo_user(username)
    home = client.get("/admin/")
    links = set(re.findall(r'href="(/admin/[^"]*)"', home.text))
    assert len(links) > 20
    for url in links:
        assert client.get(url.replace("&amp;", "&"), follow=True).status_code == 200, url


def test_work_waits_in_every_queue_and_each_opens_that_work():
    client = demo_user("admin")
    queues = client.get("/admin/").context["queues"]
    assert len(queues) > 20
    for queue in queues:
        assert 0 < queue["count"] == client.get(queue["url"]).context["cl"].result_count, queue


@pytest.mark.parametrize("username", ["buyer", "merchant", "pda"])
def test_only_platform_staff_enter_the_admin(username):
    assert demo_user(username).get("/admin/").url.startswith("/admin/login/")
