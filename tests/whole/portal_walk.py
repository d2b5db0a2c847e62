"""Opens everything that the portal offers one person. It starts from the site's registry, and follows every link."""

import html
import re
from collections import Counter, deque
from urllib.parse import parse_qs, urljoin, urlsplit

from django.apps import apps
from django.db import models

from apps.accounts.models import Merchant, User
from apps.catalog.models import Product
from apps.cloud.purchases.models import Holding, Purchase
from apps.cloud.settlement.models import Buyback, LedgerRow
from apps.core.admin.merchants import site
from apps.core.commands import COMMANDS
from apps.core.models import AuditLog, StateTransition
from apps.core.types.fields import KeyField, NumberField
from apps.wallets.models import Bill
from tests.guards import unguarded
from tests.helpers import signed_in
from tests.portal.merchants import exported, list_url, sheet

PAGES = list(site._registry.values())
FOREIGN, INTERNAL = "~THEIRS~", "~NOTE~"
LINK = re.compile(r'(?:href|src|data-ajax--url)="([^"#]+)')
PER_SHAPE = 2


def rows_of(merchant, model):
    """By the model's own column where it has one, so that a wrong scope cannot hide a row from this test."""
    own = any(field.name == "merchant" for field in model._meta.concrete_fields)
    path = "merchant" if own else getattr(getattr(model, "scope", None), "roots", {}).get("merchant")
    return model._base_manager.filter(**{path: merchant.pk}) if path else model._base_manager.none()


def _numbers(rows):
    columns = [field.name for field in rows.model._meta.concrete_fields if isinstance(field, NumberField)]
    return {number for name in columns for number in rows.values_list(name, flat=True)}


def _overwrite_text(rows):
    for field in rows.model._meta.concrete_fields:
        is_text = isinstance(field, models.CharField | models.TextField) and not isinstance(field, KeyField)
        is_free = not (field.choices or field.unique or field.name.endswith(("_code", "_no")))
        if is_text and is_free and (field.max_length or 99) >= len(FOREIGN):
            rows.exclude(**{field.name: ""}).update(**{field.name: FOREIGN})


@unguarded()
def plant_secrets(merchant):
    """Marks all that `merchant` must not see, and gives the texts by which a page would betray it."""
    others = list(Merchant.objects.exclude(pk=merchant.pk))
    own_goods = " ".join(merchant.products.values_list("name", flat=True))
    secrets = {FOREIGN, INTERNAL, *(other.name for other in others)}
    secrets |= {name for name in Product.objects.values_list("name", flat=True) if name not in own_goods}
    secrets -= set(Merchant.platform().products.values_list("name", flat=True))
    for model in apps.get_models():
        for other in [] if model._meta.proxy else others:
            rows = rows_of(other, model)
            secrets |= _numbers(rows)
            if model in site._registry:
                _overwrite_text(model._base_manager.filter(pk__in=list(rows.values_list("pk", flat=True))))
    for model in (Holding, Purchase, LedgerRow, Buyback, Bill):
        secrets |= _numbers(model._base_manager.all())

    outsiders = list(User.objects.exclude(merchant=merchant))
    for user in outsiders:
        User.objects.filter(pk=user.pk).update(username=f"{FOREIGN}{user.pk}", name=FOREIGN)
    ids = [user.pk for user in outsiders]
    AuditLog._base_manager.filter(operator_id__in=ids).update(reason=INTERNAL)
    StateTransition._base_manager.filter(operator_id__in=ids).update(reason_snapshot=INTERNAL)
    return secrets


def row_urls(page, row):
    """Every address of this page that takes a row: those of its URL table, with each command and each file."""
    slugs = [command.code for command in COMMANDS.values() if command.model is page.model]
    for route in (str(pattern.pattern) for pattern in page.get_urls()):
        if re.search("<int:pk>|<path:object_id>/.", route):
            address = list_url(page.model) + re.sub("<int:pk>|<path:object_id>", str(row.pk), route)
            values = slugs if "<slug:code>" in route else getattr(page, "file_fields", ()) if "<" in address else [""]
            yield from (re.sub("<.*?>", value, address) for value in values)


def starting_urls(page, viewer):
    here = list_url(page.model)
    for route in (str(pattern.pattern) for pattern in page.get_urls()):
        if "<" not in route:
            yield here + route
    yield f"{here}?all="
    yield f"{here}?q={FOREIGN[1:-1].lower()}"
    yield f"/merchant/search/?s={FOREIGN[1:-1].lower()}&extended=1"
    own = rows_of(viewer.merchant, page.model).order_by("pk")
    for row in {*own[:1], *own.reverse()[:1]}:
        yield from row_urls(page, row)
    # The autocomplete answers for any foreign key of the project, not only those of the portal's forms.
    for relation in page.opts.get_fields(include_hidden=True):
        if relation.auto_created and relation.is_relation and not relation.concrete:
            source = relation.related_model._meta
            names = f"app_label={source.app_label}&model_name={source.model_name}&field_name={relation.field.name}"
            yield f"/merchant/autocomplete/?{names}"


def _shape(url):
    parts = urlsplit(url)
    query = parse_qs(parts.query, keep_blank_values=True)
    return re.sub(r"/\d+/", "/N/", parts.path), frozenset(query) - {"next"}, *query.get("choices", ())


def _text(reply):
    if reply.streaming:
        return str(sheet(reply)) if ".xlsx" in reply["Content-Disposition"] else reply["Content-Disposition"]
    return str(reply.json()) if "json" in reply["Content-Type"] else reply.text


def walk(viewer, pages):
    """Yields each address, its status and its text. Of addresses that differ only in ids, a few are opened."""
    client, seen, shapes = signed_in(viewer, "zh-hans"), set(), Counter()
    for page in pages:
        if page.exported:
            reply = exported(client, page.model)
            yield f"{list_url(page.model)}export/", reply.status_code, _text(reply)
    waiting = deque(["/merchant/", *(url for page in pages for url in starting_urls(page, viewer))])
    within = tuple(list_url(page.model) for page in pages)
    while waiting:
        url = waiting.popleft()
        if url in seen:
            continue
        seen.add(url)
        reply = client.get(url)
        text = _text(reply)
        yield url, reply.status_code, text
        for link in [*LINK.findall(text), *filter(None, [reply.get("Location")])]:
            link = urljoin(url, html.unescape(link))
            # Filters are followed one at a time, from the whole list.
            refines = "?" in url and urlsplit(link).path == urlsplit(url).path and "choices=" not in link
            if link.startswith(within) and not refines and link not in seen and shapes[_shape(link)] < PER_SHAPE:
                shapes[_shape(link)] += 1
                waiting.append(link)


def leaks(visited, secrets):
    return [(url, secret) for url, _status, text in visited for secret in secrets if secret in text]
