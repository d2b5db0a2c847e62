import re
from decimal import Decimal
from io import BytesIO

import pytest
from django.core.cache import cache
from django.test import Client
from PIL import Image

from apps.attachments.evidence.commands import upload_evidence
from apps.attachments.uploads import read_upload
from apps.farm.production.commands import approve_record, revise_record, withdraw_record
from apps.farm.production.terms import WORK_TYPES
from apps.trace import commands
from apps.trace.models.archives import new_public_code
from tests.attachments.files import located_portrait, posted
from tests.farm.harvest import season
from tests.farm.production import office, published_record, running_batch, worker
from tests.helpers import Api, by, corrupt, fresh, statements
from tests.trace.archives import opened, published, with_paper

pytestmark = pytest.mark.django_db


def page(archive):
    client = Client()
    client.cookies["django_language"] = "en"
    return client.get(archive.public_path)


def reply(archive):
    return Api().get(f"trace/{archive.public_code}")


def located_photo(name="photo.jpg"):
    return read_upload(posted(located_portrait(), name))


def pictured_record(batch, content="Watered well"):
    writer = worker()
    scope = {"scope_object_type": "production_batch", "scope_object_id": batch.pk}
    photo = upload_evidence(by(writer), file=located_photo("secret-name.jpg"), **scope)
    return published_record(batch, writer=writer, content=content, evidence=[photo.pk])


def leaves(value, key=""):
    if isinstance(value, dict):
        return [leaf for name, part in value.items() for leaf in leaves(part, name)]
    return [leaf for part in value for leaf in leaves(part, key)] if isinstance(value, list) else [(key, value)]


def test_nothing_public_carries_a_private_address_phone_point_or_id():
    allocation = season.allocated()
    delivery, lot = season.sent(allocation).fulfillment, allocation.output_batch
    batch = lot.production_batch
    point = {"longitude": Decimal("119.8765432"), "latitude": Decimal("30.3812345")}
    private = {"detail_address": "Back gate 77", "manager_name": "Keeper of keys"}
    corrupt(batch.farm, cover_image="https://elsewhere.example/cover.jpg", **point, **private)
    event = pictured_record(batch, "Call 139-1234-5678 or +8613712345678 for seedlings")
    archive = commands.open_for_output(office(), lot)
    with_paper(archive, file=located_photo("secret-name.jpg"))
    published(archive)

    html, data = page(archive).text, reply(archive)
    secrets = [
        *private.values(),
        "119.87",
        "30.38",
        "1234-5678",
        "12345678",
        "secret-name",
        "elsewhere.example",
        "/admin/",
        delivery.receiver_phone,
        delivery.receiver_address,
        delivery.order.order_no,
        delivery.user.username,
        event.event_no,
        event.created_by.username,
        batch.batch_no,
        archive.trace_no,
    ]
    assert all(secrets)
    assert [secret for secret in secrets if secret in html + data.text] == []
    assert "for seedlings" in html
    found = leaves(data.json())
    assert {key for key, value in found if type(value) is int} == {"version_no", "records_taken_back"}
    assert [key for key, _value in found if re.search(r"(^|_)(id|pk)$|itude|phone", key)] == []

    files = [value for key, value in found if key in ("photos", "url")]
    assert len(files) == 2
    assert {url for url in re.findall(r'(?:src|href)="([^"]*)"', html) if "/static/" not in url} == set(files)
    assert Image.open(BytesIO(located_portrait())).getexif()
    for url in files:
        assert not re.search(r"/[0-9]+(/|$)", url)
        served = Client().get(url)
        assert "secret-name" not in served["Content-Disposition"]
        assert not Image.open(BytesIO(served.getvalue())).getexif()


def test_markup_stays_text():
    markup = '<b onclick="x()">{{ 7|add:7 }}</b>'
    archive = opened(content=markup)
    corrupt(archive.production_batch.farm, name=markup, introduction=markup)
    with_paper(archive, issuer=markup)
    published(fresh(archive), title=markup, summary=markup)
    html = page(archive).text
    assert "<b " not in html
    assert html.count("&lt;b onclick=&quot;x()&quot;&gt;{{ 7|add:7 }}&lt;/b&gt;") == 8
    assert reply(archive).json()["archive"]["timeline"][0]["content"] == markup


def test_a_warm_page_takes_one_query_and_a_withdrawal_needs_no_word_to_the_cache():
    archive = opened()
    with_paper(archive)
    published(archive)
    paper = reply(archive).json()["archive"]["materials"][0]["url"]
    for read in (page, reply):
        with statements() as seen:
            assert "Spring tomatoes" in read(archive).text
        assert len(seen) == 1
    # As another process has it: still there, untouched by the withdrawal.
    cached = dict(cache._cache)
    commands.withdraw_archive(office(), archive, reason="Internal reason")
    assert dict(cache._cache) == cached

    shown = page(archive)
    assert (shown.status_code, shown["Cache-Control"]) == (200, "no-cache")
    assert "has been withdrawn" in shown.text
    assert "Spring tomatoes" not in shown.text
    assert "Internal reason" not in shown.text
    assert reply(archive).json() == {
        "public_code": archive.public_code,
        "status": "withdrawn",
        "recalls": [],
        "archive": None,
    }
    assert Client().get(paper).status_code == 404


def test_a_record_that_is_taken_back_leaves_the_page_at_once():
    batch = running_batch()
    withdrawn, corrected = pictured_record(batch, "Sprayed"), published_record(batch, content="Fed")
    archive = published(opened(batch))
    photo = reply(archive).json()["archive"]["timeline"][0]["photos"][0]
    withdraw_record(office(), withdrawn, reason="Another plot")
    assert "Sprayed" not in page(archive).text
    assert Client().get(photo).status_code == 404
    revise_record(office(), corrected, event_type=WORK_TYPES["watering"], content="Fed twice")
    assert "Fed" in page(archive).text
    approve_record(office(), corrected, publish=True)
    shown = reply(archive).json()["archive"]
    assert ([entry["content"] for entry in shown["timeline"]], shown["records_taken_back"]) == (["Watered well"], 2)


def test_a_material_is_marked_when_it_expires_and_goes_when_it_is_voided(time):
    archive = opened()
    paper = with_paper(archive, days=1)
    published(archive)
    unreviewed = with_paper(archive, material_no="R-2")
    assert "Expired" not in page(archive).text
    assert Client().get(f"{archive.public_path}/{unreviewed.attachment.stored_name}").status_code == 404
    time.skip(days=1)
    assert "Expired" in page(archive).text
    commands.void_material(office(), paper, reason="Forged")
    assert reply(archive).json()["archive"]["materials"] == []
    assert Client().get(f"{archive.public_path}/{paper.attachment.stored_name}").status_code == 404


def test_only_the_code_of_an_archive_that_was_published_opens_a_page():
    archive, draft = published(), opened()
    assert Client().get(archive.public_path.lower()).status_code == 200
    for code in (new_public_code(), draft.public_code, archive.pk, archive.trace_no, archive.public_code[:-1]):
        assert Client().get(f"/t/{code}").status_code == Api().get(f"trace/{code}").status_code == 404
    codes = [new_public_code() for _code in range(200)]
    assert all(len(set(place)) > 20 for place in zip(*codes, strict=True))
    assert len(codes[0]) == 20
