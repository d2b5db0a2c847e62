from io import BytesIO

import pytest
from django.core.files.storage import default_storage
from django.test import Client
from PIL import ExifTags, Image

from apps.attachments.evidence import commands, reading
from apps.attachments.evidence.binding import bind_evidence, evidence_of
from apps.attachments.models import Evidence
from apps.core.commands import transact
from tests.attachments.evidence import download, farmhand, send
from tests.attachments.files import HEIC, encoded, located_portrait, upload, video
from tests.factories import BuyerFactory, FarmFactory, staff
from tests.helpers import Api, Corruption, assert_named, by, fresh, race, refused, signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture
def farm():
    return FarmFactory()


@pytest.fixture
def hand(farm):
    return farmhand(farm)


def uploaded(user, farm):
    return commands.upload_evidence(by(user), file=upload(), scope_object_type="farm", scope_object_id=farm.pk)


def bind(user, evidence, to):
    return transact(by(user), lambda ctx: bind_evidence(ctx, [row.pk for row in evidence], to=to))


@pytest.mark.parametrize(
    ("content", "name", "kept_as"),
    [
        (encoded("PNG"), "clip.mp4", ("clip.png", "image/png")),
        (video(), "photo.jpg", ("photo.mp4", "video/mp4")),
        (video(b"qt  "), "../../IMG_1.MOV", ("IMG_1.mov", "video/quicktime")),
    ],
    ids=["png", "mp4", "mov"],
)
def test_its_content_decides_its_type(hand, farm, content, name, kept_as):
    answer = send(hand, farm, content, name).json()
    assert (answer["original_name"], answer["mime_type"], answer["status"]) == (*kept_as, "temporary")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (HEIC, "HEIC"),
        (b"<svg onload='alert(1)'/>", "MP4"),
        (b"%PDF-1.4 %%EOF", "MP4"),
        (video()[:-3], "damaged"),
        (video()[:16] + b"<html>" * 9, "damaged"),
        (b"", "empty"),
    ],
    ids=["heic", "svg", "pdf", "cut short", "only a header", "empty"],
)
def test_anything_else_is_refused_with_the_cause(hand, farm, content, cause):
    reply = send(hand, farm, content)
    assert (reply.status_code, cause in reply.json()["message"]) == (400, True), reply.json()
    assert not Evidence.objects.exists()


def test_a_long_video_and_too_many_waiting_uploads_are_refused(hand, farm, monkeypatch):
    monkeypatch.setattr(reading, "MAX_VIDEO_MEGABYTES", 1)
    monkeypatch.setattr(commands, "MAX_WAITING", 1)
    assert "at most 1 MB" in send(hand, farm, video(frames=bytes(2**20))).json()["message"]
    first = send(hand, farm).json()
    assert send(hand, farm).json()["code"] == "TOO_MANY_UPLOADS"
    assert Api(farmhand(farm), "/api/field/v1/").post(f"evidence/{first['id']}/discard").status_code == 404
    assert Api(hand, "/api/field/v1/").post(f"evidence/{first['id']}/discard").json()["status"] == "deleted"
    assert not default_storage.exists(Evidence.objects.get().storage_path)
    assert send(hand, farm).status_code == 201


def test_a_photo_is_kept_upright_and_without_its_position(hand, farm):
    send(hand, farm, located_portrait())
    picture = Image.open(BytesIO(download(hand, Evidence.objects.get()).getvalue()))
    assert picture.size == (20, 40)
    assert not picture.getexif().get_ifd(ExifTags.IFD.GPSInfo)


def test_an_upload_that_is_sent_again_is_kept_once(hand, farm):
    assert send(hand, farm, key="k").json() == send(hand, farm, key="k").json()
    assert send(hand, farm, encoded(colour="blue"), key="k").json()["code"] == "IDEMPOTENCY_CONFLICT"
    assert Evidence.objects.count() == 1


def test_it_is_uploaded_only_for_something_in_scope(hand, farm):
    assert send(hand, FarmFactory()).status_code == 404
    assert send(hand, farm, scope_object_type="all").status_code == 400
    assert send(BuyerFactory(), farm).status_code == 403
    assert not Evidence.objects.exists()


def test_it_is_bound_once_by_its_uploader_for_the_same_work(hand, farm):
    photo = uploaded(hand, farm)
    with refused("EVIDENCE_MISMATCH"):
        bind(farmhand(farm), [photo], farm)
    with refused("EVIDENCE_MISMATCH"):
        bind(hand, [photo], FarmFactory())
    with refused("INVALID_INPUT"):
        bind(hand, [photo] * 10, farm)
    bind(hand, [photo], farm)
    assert list(evidence_of(farm)) == [photo]
    with refused("EVIDENCE_BOUND"):
        bind(hand, [photo], farm)
    with refused("ILLEGAL_STATE"):
        commands.discard_evidence(by(hand), evidence_id=photo.pk)


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_of_eight_records_at_once_one_gets_it(hand, farm):
    photo = uploaded(hand, farm)
    outcomes = race([lambda: bind(hand, [photo], farm)] * 8)
    assert outcomes.count("EVIDENCE_BOUND") == 7
    assert fresh(photo).version == 2


def test_what_stays_unbound_for_a_day_is_cleaned_up(hand, farm, time):
    kept, left = uploaded(hand, farm), uploaded(hand, farm)
    bind(hand, [kept], farm)
    time.advance(hours=23)
    assert fresh(left).status == "temporary"
    time.skip(hours=1)
    with refused("EVIDENCE_EXPIRED"):
        bind(hand, [left], farm)
    time.advance(minutes=1)
    assert [(fresh(row).status, default_storage.exists(row.storage_path)) for row in (kept, left)] == [
        ("bound", True),
        ("expired", False),
    ]
    assert download(hand, left).status_code == 404


def test_it_is_served_only_to_those_in_scope(hand, farm):
    photo, colleague, stranger = uploaded(hand, farm), farmhand(farm), farmhand(FarmFactory())
    assert [download(user, photo).status_code for user in (hand, colleague)] == [200, 404]
    bind(hand, [photo], farm)
    assert [download(user, photo).status_code for user in (colleague, stranger, BuyerFactory())] == [200, 404, 403]
    office = (
        staff("operator"),
        staff("operator", root=FarmFactory(), domains=["agriculture"]),
        staff(),
        BuyerFactory(),
    )
    assert [signed_in(user).get(f"/evidence/{photo.pk}").status_code for user in office] == [200, 404, 404, 404]
    assert Client().get(f"/evidence/{photo.pk}").status_code == 302
    assert Client().get(f"/images/{photo.storage_path.rpartition('/')[2]}").status_code == 404


@pytest.mark.parametrize("values", [{"file_size": 1}, {"storage_path": "gone.jpg"}, {"business_id": 10**9}], ids=str)
def test_verify_names_corrupt_evidence(hand, farm, values):
    bind(hand, [uploaded(hand, farm)], farm)
    assert_named(Corruption("evidence_has_its_file_and_record", Evidence, values))
