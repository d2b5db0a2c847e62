from datetime import UTC, datetime

import pytest
from django.test import Client

from apps.attachments.models import Attachment
from apps.catalog import commands
from apps.catalog.models import AgricultureProfile, Material
from apps.core import clock
from apps.notifications.models import Message
from tests.attachments.files import encoded, posted
from tests.catalog.goods import (
    FACTS,
    approved_material,
    approved_profile,
    merchant_user,
    submitted_material,
    submitted_profile,
)
from tests.cloud import cycle
from tests.factories import FarmFactory, MerchantFactory, ProductFactory, SkuFactory, staff, superuser
from tests.helpers import Api, assert_consistent, by, fresh, race, record_url, refused, run_jobs, signed_in, submit


@pytest.fixture
def product(db):
    return SkuFactory(stocked=100).product


def public(product):
    return Api().get(f"products/{product.pk}").json()


def told(user):
    return list(Message.of(user.pk).order_by("pk").values_list("template_code", flat=True))


def test_buyers_see_a_profile_only_while_it_is_approved(product):
    operator, reviewer, owner = (
        signed_in(staff("operator")),
        signed_in(staff("reviewer")),
        merchant_user(product.merchant),
    )
    submit(operator, commands.create_profile, product, **FACTS)
    profile = AgricultureProfile.objects.get()
    submit(operator, commands.submit_profile, profile)
    assert submit(operator, commands.approve_profile, profile).status_code == 403
    assert public(product)["profile"] is None

    submit(reviewer, commands.approve_profile, profile, supply_eligible="on", remark="Internal note")
    assert public(product)["profile"] == {
        "source_type": "supplier",
        "producer": "Hill Orchard",
        "origin_code": "360722",
        "origin": "江西省 赣州市 信丰县",
        "public_description": "Picked after the frost.",
    }
    commands.edit_profile(by(owner), profile, **{**FACTS, "public_description": "Cures everything."})
    assert (fresh(profile).status, public(product)["profile"]) == ("draft", None)

    commands.submit_profile(by(owner), profile)
    submit(reviewer, commands.reject_profile, profile, reason="No health claims")
    run_jobs()
    assert told(owner) == ["profile.approved", "profile.rejected"]
    assert "No health claims" in Message.of(owner.pk).latest("pk").body
    assert_consistent()


def test_an_approval_of_text_that_has_changed_is_refused(product):
    profile = submitted_profile(product)
    commands.edit_profile(by(superuser()), profile, **{**FACTS, "public_description": "Cures everything."})
    commands.submit_profile(by(superuser()), profile)
    page = submit(signed_in(staff("reviewer")), commands.approve_profile, profile, seen_version=profile.version)
    assert "changed after you opened it" in page.text
    assert fresh(profile).status == "pending_review"


def test_a_profile_names_one_real_source(product):
    for facts in ({"source_type": "farm"}, {"farm": FarmFactory()}, {"supplier_name": ""}, {"origin_code": "999999"}):
        with refused("INVALID_INPUT"):
            submitted_profile(product, **facts)
    farm = FarmFactory()
    approved_profile(product, source_type="farm", farm=farm, supplier_name="")
    assert public(product)["profile"]["producer"] == farm.name
    with refused("ILLEGAL_STATE"):
        submitted_profile(product)


def test_a_merchant_writes_only_about_their_own_products(product):
    with refused("NOT_FOUND"):
        commands.create_profile(by(merchant_user(MerchantFactory())), product, **FACTS)


@pytest.mark.mariadb
def test_two_first_drafts_at_once_make_one_profile(transactional_db):
    product, admin = ProductFactory(), superuser()
    results = race([lambda: commands.create_profile(by(admin), product, **FACTS)] * 4)
    assert results.count("ILLEGAL_STATE") == 3


def test_a_barred_product_cannot_be_supplied_until_a_reviewer_allows_it(product):
    profile = approved_profile(product, supply_eligible=False)
    commands.edit_profile(by(merchant_user(product.merchant)), profile, **FACTS)
    with refused("SUPPLY_NOT_ELIGIBLE"):
        cycle.submitted_supply(sku=product.skus.get())
    commands.set_supply_eligibility(by(staff("reviewer")), profile, supply_eligible=True, reason="Papers seen")
    assert cycle.submitted_supply(sku=product.skus.get()).status == "pending_audit"


def post_material(product, **values):
    data = {"material_type": "licence", "material_no": "L-1", "issuer": "Bureau", "file": posted(encoded("PDF"))}
    data |= {"first_day": "2020-01-01", "last_day": "2099-06-30", **values}
    return submit(signed_in(staff("operator")), commands.submit_material, product, **data)


def test_a_material_holds_through_its_last_day_in_beijing(product):
    post_material(product)
    material = commands.approve_material(by(superuser()), Material.objects.get())
    for moment, in_force in ((datetime(2099, 6, 30, 15, 59, 59), [material]), (datetime(2099, 6, 30, 16), [])):  # noqa: DTZ001
        assert list(Material.in_force(moment.replace(tzinfo=UTC))) == in_force


@pytest.mark.parametrize(
    ("values", "cause"),
    [
        ({"last_day": "2019-12-31"}, "before the first"),
        ({"last_day": "2020-01-01"}, "has already expired"),
        ({"last_day": "9999-12-31"}, "less than or equal to"),
        ({"first_day": "0001-01-01"}, "greater than or equal to"),
        ({"file": posted(b"PK\x03\x04", "report.pdf")}, "WebP / PDF file"),
        ({"file": posted(b"")}, "file is empty"),
    ],
)
def test_a_bad_material_is_refused_and_its_file_not_kept(product, values, cause):
    assert cause in post_material(product, **values).text
    assert not Attachment.objects.exists()


def test_the_same_paper_is_submitted_once_but_can_be_renewed(product):
    post_material(product)
    assert "was already submitted" in post_material(product).text
    post_material(product, last_day="")
    assert [material.expire_at is None for material in Material.objects.order_by("pk")] == [False, True]


def test_buyers_see_only_materials_in_force_and_never_the_file(product, time):
    approved_material(product, number="lasting", ends_in=None)
    approved_material(product, number="ending", ends_in=2)
    approved_material(product, number="coming", starts_in=1)
    submitted_material(product, number="unreviewed")
    commands.reject_material(by(superuser()), approved_material(product, number="forged"), reason="Forged")
    commands.void_material(by(superuser()), approved_material(product, number="void"), reason="Wrong product")
    shown = public(product)["materials"]
    assert [material["material_no"] for material in shown] == ["lasting", "ending"]
    assert set(shown[0]) == {"material_type", "name", "material_no", "issuer", "effective_at", "expire_at"}
    time.skip(days=2)
    assert [material["material_no"] for material in public(product)["materials"]] == ["lasting", "coming"]


def test_the_merchant_is_warned_once_and_then_it_expires(product, time):
    owner, stranger = merchant_user(product.merchant), merchant_user(MerchantFactory())
    material = approved_material(product, ends_in=40)
    time.advance(days=9)
    assert told(owner) == ["material.approved"]
    with refused("ILLEGAL_STATE"):
        commands.expire_material(by(None), material)
    time.advance(days=1), time.advance(days=29)
    assert (told(owner)[1:], fresh(material).status) == (["material.expiring"], "approved")
    time.advance(days=1)
    assert (told(owner)[2:], fresh(material).status) == (["material.expired"], "expired")
    assert told(stranger) == []
    assert_consistent()


def test_one_that_ran_out_while_waiting_cannot_be_approved(product):
    material = submitted_material(product)
    assert material.expire_at > clock.now()
    with refused("MATERIAL_EXPIRED"):
        commands.approve_material(by(superuser(), now=material.expire_at), material)


def test_a_materials_file_opens_only_within_scope(product):
    material = submitted_material(product, kind="PDF")
    url = record_url(material) + "file/attachment/"
    reply = signed_in(staff("reviewer", domains=["shop"], root=product.merchant)).get(url)
    assert reply.getvalue().startswith(b"%PDF-")
    assert (reply["Content-Type"], reply["Content-Disposition"]) == (
        "application/pdf",
        'attachment; filename="photo.pdf"',
    )
    assert "no-store" in reply["Cache-Control"]
    assert signed_in(staff("reviewer", domains=["shop"], root=MerchantFactory())).get(url).status_code == 404
    assert signed_in(staff("finance")).get(url).status_code == 403
    assert Client().get(url).status_code == 302
    assert Client().get(material.attachment.address).status_code == 404
