"""A program that was written for a release keeps working."""

import json

import pytest
from django.test import Client

from tests.releases import facts
from tests.releases.contract import breaks
from tests.releases.kept import RELEASES, backup_of, document_of

# Breaks that users gain from, as `breaks` words them. Each needs its upgrade step in CHANGELOG.md.
INTENDED = {
    "0.1": {
        *(
            f"GET /api/{route}: query:status takes fewer values"
            for route in (
                "pda/v1/inbound-plans",
                "pda/v1/outbound-orders",
                "platform/v1/inventory/inbound-plans",
                "platform/v1/inventory/moves",
            )
        ),
        # More than nine were always refused. The document now says so.
        *(
            f"POST /api/field/v1/{route}: application/json.evidence takes fewer values"
            for route in (
                "fulfillments/{id}/pack",
                "harvest-sources/{id}/report",
                "incident-subjects/{kind}/{row_id}/report",
                "production-batches/{id}/records",
                "records/{id}/revise",
                "tasks/{id}/complete",
                "tasks/{id}/records",
            )
        ),
    }
}
ORDERING = "/api/v1/cloud/purchases"
CONFIRMING = "/api/v1/cloud/confirmations"


@pytest.mark.django_db
@pytest.mark.parametrize("release", RELEASES)
def test_no_route_or_reply_field_is_gone_and_no_request_needs_more(release):
    current = Client().get("/api/schema/?format=json", headers={"Accept-Language": "en"}).content
    assert breaks(document_of(release), json.loads(current)) == INTENDED[release]


@pytest.mark.parametrize("release", RELEASES)
def test_no_command_or_operation_code_is_gone(release, tmp_path):
    released = json.loads((backup_of(release, "sqlite", tmp_path) / "facts.json").read_text())["names"]
    assert {kind: set(released[kind]) - set(names) for kind, names in facts.names().items()} == {
        "commands": set(),
        "operation codes": set(),
    }


class Draft:
    """0.1's document, to be changed."""

    def __init__(self):
        self.document = document_of("0.1")
        self.paths, self.schemas = self.document["paths"], self.document["components"]["schemas"]
        self.listing = self.paths[ORDERING]["get"]
        self.purchase = self.schemas["Purchase"]
        body = self.paths[CONFIRMING]["post"]["requestBody"]["content"]["application/json"]["schema"]
        self.asking = self.schemas[body["$ref"].rpartition("/")[2]]

    def ask_for(self, name, schema, *, required):
        self.asking["properties"][name] = schema
        self.asking["required"] += [name] * required

    def query(self, name):
        return next(given for given in self.listing["parameters"] if given["name"] == name)


CHANGES = {
    f"POST {ORDERING}: is gone": lambda draft: draft.paths[ORDERING].pop("post"),
    f"POST {ORDERING}: 201 is gone": lambda draft: draft.paths[ORDERING]["post"]["responses"].pop("201"),
    f"GET {ORDERING}: 200.results[].status is gone": lambda draft: draft.purchase["properties"].pop("status"),
    f"GET {ORDERING}: 200.results[].id has another type": (
        lambda draft: draft.purchase["properties"]["id"].update(type="string")
    ),
    f"GET {ORDERING}: 200.results[].id may now be missing or null": (
        lambda draft: draft.purchase["properties"]["id"].update(nullable=True)
    ),
    f"POST {ORDERING}: 201.id may now be missing or null": lambda draft: draft.purchase["required"].remove("id"),
    f"GET {ORDERING}: query:status is now required": lambda draft: draft.query("status").update(required=True),
    f"GET {ORDERING}: query:status takes fewer values": lambda draft: draft.query("status")["schema"]["enum"].pop(),
    f"GET {ORDERING}: query:page_size takes fewer values": (
        lambda draft: draft.query("page_size")["schema"].update(maximum=50)
    ),
    f"POST {CONFIRMING}: application/json.pin is now required": (
        lambda draft: draft.ask_for("pin", {"type": "string"}, required=True)
    ),
    f"POST {CONFIRMING}: application/json.quantity is no longer taken": (
        lambda draft: draft.asking["properties"].pop("quantity")
    ),
    "GET /api/v1/products: needs a sign-in": (
        lambda draft: draft.paths["/api/v1/products"]["get"].update(security=[{"bearer": []}])
    ),
}


@pytest.mark.parametrize("expected", CHANGES)
def test_a_break_is_named(expected):
    CHANGES[expected](draft := Draft())
    assert expected in breaks(document_of("0.1"), draft.document)


def test_what_only_adds_is_no_break():
    draft = Draft()
    draft.paths["/api/v1/new"] = draft.paths[ORDERING]
    draft.purchase["properties"]["lot"] = {"type": "string"}
    draft.ask_for("gift", {"type": "object", "properties": {"to": {}}, "required": ["to"]}, required=False)
    draft.query("page_size")["schema"]["maximum"] = 200
    assert breaks(document_of("0.1"), draft.document) == set()
