"""Routes tried as each role, against the intent in access.txt. docs/developing/testing.md explains the short form."""

import re
from copy import deepcopy

import pytest
from django.contrib import admin
from django.core.cache import cache
from django.template.response import SimpleTemplateResponse
from django.test import Client, RequestFactory
from django.urls import URLResolver, get_resolver

from apps.catalog.models import Product
from apps.core.admin import merchants
from apps.core.commands import BUYER, COMMANDS, SIGNED_IN, SYSTEM
from tests.commands.table import COMMAND_TABLE
from tests.helpers import Api, signed_in
from tests.roles import SELLERS, STAFF
from tests.sweeps import one_of_each
from tests.whole.access import GROUPS, ROLES, ROUTES, TABLE, accounts
from tests.whole.api_samples import operations, undone, working_sample
from tests.whole.page_samples import address_of, give_a_record

pytestmark = pytest.mark.mariadb

SITES = {"admin": admin.site, "merchant": merchants.site}
PAGES = [(name, page) for name, site in SITES.items() for page in site._registry.values()]
# Those who enter the site; the one of them who has no claim to any record; one of each other kind of account.
SITE_ROLES = {
    "admin": (GROUPS["office"], "unscoped", ["manager", "field", "buyer", "anonymous"]),
    "merchant": (GROUPS["merchants"], "rival", ["unscoped", "field", "buyer", "anonymous"]),
}
ONE_ROW = ("core.platform", "storefront.shopsettings")
NEVER_ADDED = (*ONE_ROW, "notifications.template")
PERSONAL = ("notifications.message", "core.operation", "core.approval")
OF_EVERY_PAGE = ("", "*/", "add/", "*/change/", "*/history/", "*/delete/", "do/*/", "*/do/*/", "views/")
DIALOGS = [
    command for command in COMMANDS.values() if command.in_admin and command.perm not in (BUYER, SIGNED_IN, SYSTEM)
]


def starred(pattern):
    plain = re.sub(r"\(\?P<\w+>[^)]*\)|<[^>]*>|\{\w+\}", "*", pattern.replace("^", ""))
    return re.sub(r"(/\?)?(\$|\\Z)$", "", plain)


def all_routes(patterns=None, prefix="/"):
    for entry in get_resolver().url_patterns if patterns is None else patterns:
        route = prefix + starred(str(entry.pattern))
        yield from all_routes(entry.url_patterns, route) if isinstance(entry, URLResolver) else [route]


def list_of(site, page):
    return f"/{site}/{page.opts.app_label}/{page.opts.model_name}/"


def line_of(operation):
    route = starred(operation)
    return route if route in ROUTES else route.split()[1]


API_ROUTES = {starred(operation).split()[1] for operation in operations()}
PAGE_ROUTES = {list_of(site, page) + end for site, page in PAGES for end in OF_EVERY_PAGE}
OTHER_ROUTES = sorted(set(all_routes()) - API_ROUTES - PAGE_ROUTES)


def assert_same(found, intended, what=""):
    assert found == intended, (
        f"{what} not in the table: {sorted(found - intended)}; only there: {sorted(intended - found)}"
    )


def test_the_table_has_a_line_for_each_route_and_page_and_no_other():
    assert_same({*map(line_of, operations()), *OTHER_ROUTES}, set(ROUTES))
    for site in SITES:
        assert_same({page.opts.label_lower for name, page in PAGES if name == site}, set(TABLE[f"{site} pages"]))
        assert set(TABLE[f"{site} edit"]) <= set(TABLE[f"{site} pages"])


@pytest.fixture(scope="module")
def cast(repeats, django_db_blocker):
    """The accounts with their tokens and sessions, made once and gone after the last test."""
    with django_db_blocker.unblock(), undone():
        users = accounts()
        tokens = {role: Api(user, "") for role, user in users.items()} | {"anonymous": Api(None, "")}
        yield users, tokens, {role: signed_in(user) for role, user in users.items()} | {"anonymous": Client()}


@pytest.fixture(autouse=True)
def undrawn(monkeypatch):
    """Who gets in is settled before a page is drawn, and other tests read the pages."""
    monkeypatch.setattr(SimpleTemplateResponse, "rendered_content", "")


def got_in(reply):
    assert reply.status_code < 500
    assert reply.status_code not in (405, 429)
    to_sign_in = reply.status_code == 302 and ("/login/" in reply.url or "/logout/" in reply.wsgi_request.path)
    return reply.status_code not in (401, 403, 404) and not to_sign_in


def admitted(clients, ask):
    cache.clear()
    return {role for role, client in clients.items() if got_in(ask(client))}


def tried(intended, exhaustive):
    """In the short form, one role stands for a group whose members all get the same answer."""
    roles = set(ROLES)
    for group in () if exhaustive else (STAFF, set(SELLERS), {"field", "pda"}):
        if group <= intended or group.isdisjoint(intended):
            roles -= group - {min(group)}
    return roles


@pytest.mark.parametrize("operation", operations())
def test_the_api(operation, cast, exhaustive):
    _users, tokens, _sessions = cast
    sample, intended, replies = working_sample(operation), ROUTES[line_of(operation)], {}
    if sample.user.is_buyer:
        tokens = tokens | {"buyer": Api(sample.user, "")}
    for role in tried(intended, exhaustive):
        with undone():
            replies[role] = sample.send(tokens[role])
    # Without its own address or confirmation, a request is invalid rather than unknown.
    named = operation in ("POST /api/v1/cloud/purchases",)
    let_in = {role for role, reply in replies.items() if got_in(reply) and not (named and reply.status_code == 400)}
    assert_same(let_in, intended & replies.keys())
    if (operation.startswith("GET") and intended < GROUPS["signed-in"]) or operation == "GET /api/v1/messages":
        for role in let_in & {"stranger", "elsewhere", "unscoped"}:
            assert not getattr(replies[role].data, "get", {}.get)("results"), role


@pytest.mark.parametrize("route", OTHER_ROUTES)
def test_a_single_page_or_file(route, cast, exhaustive):
    users, _tokens, sessions = cast
    method, address = address_of(route, users)

    def ask(client):
        browser = Client()  # Signing out must not cost the other tests their session.
        browser.cookies = deepcopy(client.cookies)
        with undone():
            return browser.post(address, {"request_key": "a" * 32}) if method == "POST" else browser.get(address)

    roles = tried(ROUTES[route], exhaustive)
    assert_same(admitted({role: sessions[role] for role in roles}, ask), ROUTES[route] & roles)


def a_row(site, page, users):
    """A portal page may leave out some of the merchant's own records, such as acquisitions not yet carried out."""
    request = RequestFactory().get("/")
    request.user = users["manager"]
    give_a_record(request.user, page.model)
    rows = page.get_queryset(request) if site == "merchant" else page.model._default_manager.all()
    return rows.last() if page.opts.label_lower in PERSONAL else rows.latest("pk")


@pytest.mark.parametrize(("site", "page"), PAGES, ids=[list_of(*entry) for entry in PAGES])
def test_the_pages_of_a_kind_of_record(site, page, cast, exhaustive):
    users, _tokens, sessions = cast
    inside, claimless, outside = SITE_ROLES[site]
    label, here, row = page.opts.label_lower, list_of(site, page), a_row(site, page, users)
    viewers, editors = TABLE[f"{site} pages"][label], TABLE[f"{site} edit"].get(label, set())

    def check(roles, method, end, intended):
        found = admitted({role: sessions[role] for role in roles}, lambda client: client.generic(method, here + end))
        assert_same(found, intended & set(roles), end)

    def some(roles, intended):
        """In the short form, one who gets in, one who lacks the permission, and one who lacks only the scope."""
        few = {*sorted(roles & intended)[:1], *sorted(roles - intended - {claimless})[:1], *roles & {claimless}}
        return roles if exhaustive else few

    # The list shows who holds the page's permission, and the form for a new record who may edit.
    # The defaults are one record, and their list only leads to it.
    strangers = outside if exhaustive else outside[:1]
    check(inside - {claimless} | set(strangers), "GET", f"{row.pk}/" if label in ONE_ROW else "", viewers)
    check(viewers if editors else some(viewers, editors), "GET", "add/", set() if label in NEVER_ADDED else editors)
    if label not in PERSONAL:
        check(some(inside, viewers), "GET", f"{row.pk}/", viewers)
        check(some(viewers | {claimless}, editors), "POST", f"{row.pk}/change/", editors)
    for end in OF_EVERY_PAGE[1:] if exhaustive or page.model is Product else ():
        check(outside[:1], "GET", end.replace("do/*", "do/ANY").replace("*", str(row.pk if row else 1)), set())


@pytest.mark.parametrize("command", one_of_each(DIALOGS, lambda one: (one.perm, one.model)), ids=lambda one: one.code)
def test_a_commands_dialog(command, cast):
    """On a record that does not exist, since the permission is asked first. test_commands.py tries the scope."""
    _users, _tokens, sessions = cast
    for site, page in [(site, page) for site, page in PAGES if page.model is command.model]:
        inside, claimless, _outside = SITE_ROLES[site]
        address = f"{list_of(site, page)}{'0/' if command.target_model else ''}do/{command.code}/"
        offered = {role for role in inside - {claimless} if sessions[role].get(address).status_code != 403}
        # A record's dialog is part of its page.
        reach = TABLE[f"{site} pages"][page.opts.label_lower] if command.target_model else inside
        assert_same(offered, COMMAND_TABLE[command.code].who & reach if page.offers(command) else set(), site)
