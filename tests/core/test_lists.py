"""Every list that a request can carry has a length, which is checked before any of its items."""

import pytest
from django import forms
from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.openapi import AutoSchema
from rest_framework import serializers

from apps.cloud.settlement.simulation import CaseSerializer
from apps.core.api.filters import AnyOfFilter
from apps.core.api.lists import ListInput
from tests.factories import BuyerFactory, superuser
from tests.helpers import Api, signed_in

pytestmark = pytest.mark.django_db
OPEN_ENDED = serializers.ListField | serializers.ListSerializer | serializers.ManyRelatedField
SHAPELESS = serializers.DictField | serializers.JSONField | serializers.MultipleChoiceField


def routes():
    generator = SchemaGenerator()
    generator._initialise_endpoints()
    for path, _pattern, method, view in generator._get_paths_and_endpoints():
        assert isinstance(view.schema, AutoSchema)
        view.schema.method, view.request = method, None
        yield f"{method} {path}", view


def lists_in(field, place):
    if isinstance(field, OPEN_ENDED | SHAPELESS):
        yield place, field
        yield from lists_in(getattr(field, "child", None), f"{place}[]")
    for name, inner in getattr(field, "fields", {}).items():
        yield from lists_in(inner, f"{place}.{name}")


def test_every_list_in_a_body_is_refused_by_its_length_alone(monkeypatch):
    found = dict(lists_in(CaseSerializer(), "simulate"))
    for route, view in routes():
        declared = None if route.startswith("GET") else view.schema.get_request_serializer()
        for body in declared.values() if isinstance(declared, dict) else [declared]:
            found |= lists_in(body() if isinstance(body, type) else body, route)
    assert "POST /api/v1/group-orders/quote.lines" in found
    assert [place for place, field in found.items() if not isinstance(field, ListInput)] == []
    for place, field in found.items():
        with pytest.raises(serializers.ValidationError) as caught:
            field.run_validation([None] * (field.max_length + 1))
        assert caught.value.get_codes() == ["max_length"], place


def test_every_list_in_a_query_has_a_length():
    filters = [getattr(view, "filterset_class", None) for _route, view in routes()]
    given = [each for listed in filters if listed for each in listed.base_filters.values()]
    assert {type(each) for each in given if each.lookup_expr == "in" or "Multiple" in type(each).__name__} == {
        AnyOfFilter
    }
    api = Api(superuser(), "/api/platform/v1/")
    assert api.get("inventory/moves", {"status": ",".join(["NO_OP"] * 20)}).status_code == 200
    assert api.get("inventory/moves", {"status": ",".join(["NO_OP"] * 21)}).json()["details"] == {
        "status": ["Give at most 20 values."]
    }


def descendants(base):
    for child in base.__subclasses__():
        yield from (child, *descendants(child))


def test_every_box_in_which_a_list_can_be_typed_has_a_length():
    assert get_resolver().url_patterns  # It imports every form.
    boxes = {
        f"{form.__module__}.{form.__name__}.{name}": getattr(field, "max_length", None)
        for form in descendants(forms.BaseForm)
        for name, field in getattr(form, "base_fields", {}).items()
        if form.__module__.startswith("apps.") and isinstance(field.widget, forms.Textarea)
    }
    assert boxes["apps.overseas.inventory.forms.PlanForm.lines"] == 50_000
    assert [name for name, length in boxes.items() if not length] == []


def test_a_quote_of_349000_empty_lines_gets_one_sentence():
    body = b'{"lines":[' + b",".join([b"{}"] * 349_000) + b"]}"
    reply = Api(BuyerFactory()).generic("POST", "/api/v1/group-orders/quote", body, "application/json")
    assert (reply.status_code, reply.json()["details"]["lines"]) == (
        400,
        ["One order takes up to 50 kinds."],
    )


def test_a_reply_names_twenty_bad_items_and_quotes_little():
    api = Api(BuyerFactory())
    problems = api.post("group-orders/quote", {"lines": [{}] * 50}).json()["details"]["lines"]
    assert list(problems) == [str(position) for position in range(20)]
    [problem] = api.post("wallet/top-ups", {"amount": "1", "method": "x" * 100_000}).json()["details"]["method"]
    assert (len(problem), problem.endswith("is not one of the available choices.")) == (500, True)


def test_a_form_takes_only_so_many_values_and_rows():
    client, page = signed_in(superuser()), "/admin/catalog/product/add/"
    client.raise_request_exception = False
    for count in ("201", "+2000", "0" * 20 + "2000"):
        reply = client.post(page, {"skus-TOTAL_FORMS": count, "skus-INITIAL_FORMS": 0})
        assert (reply.status_code, "at most 200 rows" in reply.text) == (400, True)
    reply = client.post("/admin/accounts/role/add/", {"permissions": ["1"] * 1003})
    assert (reply.status_code, "at most 1000 values" in reply.text) == (400, True)
