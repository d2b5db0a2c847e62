from tests.cloud import cycle
from tests.factories import staff
from tests.helpers import signed_in

TERMS = {"unit_price": "10", "settlement_mode": "final_all", "user_profit_rate": "60", "buyback_rate": "80"}


def simulator(role="operator", **query):
    return signed_in(staff(role)).get("/admin/simulate/", query)


def test_it_previews_payouts_from_input_as_people_type_it(db):
    page = simulator(**TERMS, holdings="３，3、4", events="2 30\r\n\r\n6，90.00")
    assert [str(row["received"]) for row in page.context["holdings"]] == ["36.00", "36.00", "48.00"]


def test_it_starts_from_a_skus_terms(db):
    offer = cycle.draft_activity().skus.get()
    assert simulator(sku=offer.pk).context["holdings"][0]["principal"] == "18.00"


def test_it_names_what_is_wrong(db):
    assert "Line 2 must be" in simulator(**TERMS, holdings="3", events="1 15\n1 1,500.00").text
    assert "Event 1 sells more" in simulator(**TERMS, holdings="3", events="4 60").text


def test_it_needs_the_permission_to_see_activities(db):
    assert simulator("warehouse").status_code == 403
