"""Web and workers share nothing but the bucket: the local uploads folder stays empty."""

import socket

import pytest

from apps.attachments.models import Attachment, Evidence
from apps.catalog.models import Product
from apps.core.operations import commands
from tests.attachments.evidence import download, farmhand, send
from tests.attachments.files import upload
from tests.exports import values
from tests.factories import FarmFactory, MerchantFactory, superuser
from tests.helpers import assert_consistent, by, calls_to, findings, fresh, record_url, run_jobs, signed_in

pytestmark = pytest.mark.django_db


@pytest.fixture(autouse=True)
def no_local_file(settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path
    yield
    assert list(tmp_path.iterdir()) == []


def test_pictures_and_evidence_are_served_from_the_bucket(bucket, client):
    picture = Attachment.keep(by(superuser()), upload(), merchant_id=None, public=True)
    assert client.get(picture.address).getvalue() == upload().content
    hand = farmhand(farm := FarmFactory())
    assert send(hand, farm).status_code == 201
    evidence = Evidence.objects.get()
    assert download(hand, evidence).getvalue() == bucket.Object(evidence.storage_path).get()["Body"].read()
    assert_consistent()
    bucket.Object(picture.path).delete()
    assert client.get(picture.address).status_code == 404
    assert list(findings()) == ["attachments_have_their_files"]


def test_imports_and_exports_pass_through_it_and_leave_it(bucket, time):
    admin = superuser()
    sheet = f"商户,商品名称,单位,规格,售价,库存\n{MerchantFactory().name},柿饼,盒,500 克,32.80,200\n"
    preview = commands.start_import(by(admin), model="catalog.product", content=sheet.encode())
    run_jobs()
    commands.confirm_import(by(admin), fresh(preview))
    run_jobs()
    assert Product.objects.get().name == "柿饼"
    export = commands.start_export(by(admin), model="catalog.product")
    run_jobs()
    assert "柿饼" in values(signed_in(admin).get(f"{record_url(export)}file/", follow=True))[1]
    assert list(bucket.objects.all())
    time.advance(days=8)
    assert list(bucket.objects.all()) == []


def test_a_bucket_that_does_not_answer_is_left_alone_for_a_while(settings, settings_with, monkeypatch, client):
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    picture = Attachment.objects.create(stored_name=f"{'a' * 32}.jpg", size=1, is_public=True)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}"
        storages = settings_with(S3_BUCKET="b", S3_ENDPOINT_URL=url, S3_ACCESS_KEY="k", S3_SECRET_KEY="s")["STORAGES"]
        config = storages["default"]["OPTIONS"]["client_config"]
        config.read_timeout, config.retries = 0.05, {"total_max_attempts": 1}
        settings.STORAGES, client.raise_request_exception = storages, False
        assert [client.get(picture.address).status_code for _attempt in range(4)] == [500, 500, 503, 503]
        assert calls_to(silent) == 2
