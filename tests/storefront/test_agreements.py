from datetime import timedelta

import pytest

from apps.storefront import commands
from apps.storefront.models import Agreement, Consent
from tests.factories import BuyerFactory, MerchantFactory, staff
from tests.helpers import Api, by, corrupt, named_by, refused, signed_in, submit

pytestmark = pytest.mark.django_db


def test_each_version_stays_and_each_consent_names_its_version():
    operator, api = staff("operator"), Api(BuyerFactory())
    submit(signed_in(operator), commands.publish_terms, content="<h2>One</h2><script>x()</script>")
    privacy, terms = commands.publish_privacy_policy(by(operator), content="<p>P</p>"), Agreement.objects.earliest("pk")
    assert Api().get(f"agreements/{terms.pk}").json()["content"] == "<h2>One</h2>"
    pending = lambda: [each["id"] for each in api.get("me/consents").json()["pending"]]  # noqa: E731
    assert pending() == [terms.pk, privacy.pk]
    for _tap in range(2):
        assert api.post("me/consents", {"agreement_ids": [terms.pk, privacy.pk]}).json()["pending"] == []
    assert Consent.objects.count() == 2

    second = commands.publish_terms(by(operator), content="<p>Two</p>", changes="Refunds")
    assert (pending(), second.edition) == ([second.pk], 2)
    assert [each["version"] for each in Api().get("site").json()["agreements"]] == [2, 1]
    assert Api().get(f"agreements/{terms.pk}").status_code == 200
    latecomer = Api(BuyerFactory())
    assert (
        latecomer.post("me/consents", {"agreement_ids": [terms.pk, privacy.pk]}).json()["code"] == "AGREEMENT_OUTDATED"
    )
    assert latecomer.get("me/consents").json()["given"] == []

    consent = Consent.objects.earliest("pk")
    corrupt(consent, created_at=terms.created_at - timedelta(seconds=1))
    corrupt(second, edition=3)
    assert named_by("agreements_are_numbered_and_came_before_consent") == [second, consent]


def test_publishing_refuses_an_empty_or_unchanged_text_and_a_narrow_scope():
    operator = staff("operator")
    commands.publish_terms(by(operator), content="<p>One</p>")
    with refused("NOTHING_CHANGED"):
        commands.publish_terms(by(operator), content="<p>One</p>")
    with refused("INVALID_INPUT"):
        commands.publish_terms(by(operator), content="<p>&nbsp;</p><p></p>")
    with refused("PERMISSION_DENIED"):
        commands.publish_terms(by(staff("operator", root=MerchantFactory())), content="<p>Mine</p>")
