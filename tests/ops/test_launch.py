"""What a launch in mainland China needs of the settings, the deployment files and the checklist."""

import re
from configparser import ConfigParser
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit

import boto3
import pytest
import yaml

from apps.notifications.models import Template
from apps.ops.health.launch import checklist
from apps.payments import commands
from config import providers
from tests.factories import BuyerFactory, staff
from tests.helpers import by, run_jobs, signed_in
from tests.payments.fixtures import gateway, pay_online, set_up_sms  # noqa: F401

DEPLOY = Path(__file__).parents[2] / "deploy"


@pytest.mark.parametrize(
    ("endpoint", "host"),
    [
        ("https://oss-cn-hangzhou.aliyuncs.com", "uploads.oss-cn-hangzhou.aliyuncs.com"),
        ("https://cos.ap-guangzhou.myqcloud.com", "uploads.cos.ap-guangzhou.myqcloud.com"),
        ("http://minio:9000", "minio:9000"),
    ],
)
def test_a_bucket_is_addressed_as_its_store_demands(settings_with, endpoint, host):
    found = settings_with(S3_BUCKET="uploads", S3_ENDPOINT_URL=endpoint, S3_ACCESS_KEY="a", S3_SECRET_KEY="b")
    config = found["STORAGES"]["default"]["OPTIONS"]["client_config"]
    client = boto3.client(
        "s3", "any", endpoint_url=endpoint, aws_access_key_id="a", aws_secret_access_key="b", config=config
    )
    # Signing an address calls nobody.
    assert urlsplit(client.generate_presigned_url("get_object", {"Bucket": "uploads", "Key": "k"})).netloc == host


def test_every_container_that_runs_fengcang_has_the_key_files():
    services = yaml.safe_load((DEPLOY / "compose.yaml").read_text())["services"]
    with_keys = {
        name for name, service in services.items() if "./keys:/etc/fengcang/keys:ro" in service.get("volumes", ())
    }
    assert with_keys == {name for name, service in services.items() if service["image"].startswith("fengcang")}
    assert "migrate" in with_keys


def test_every_unit_starts_after_the_database():
    units = list(DEPLOY.glob("systemd/*.service"))
    for path in units:
        (unit := ConfigParser(interpolation=None)).read(path)
        assert {"mysql.service", "mariadb.service"} <= set(unit["Unit"]["After"].split()), path
    assert len(units) == 4


def test_no_test_has_a_real_providers_address(settings):
    names = re.findall(r'^(\w+) = .*"https://', Path(providers.__file__).read_text(), re.M)
    assert (len(names), [name for name in names if getattr(settings, name)]) == (7, [])


def missing():
    return {item.name: [*item.missing, *(template.code for template in item.templates)] for item in checklist()}


def test_the_checklist_names_what_is_missing(db, settings):
    settings.SMS = {**settings.SMS, "PROVIDER": "aliyun", "KEY_ID": "a", "KEY_SECRET": "never shown"}
    assert missing()["SMS codes"] == ["SMS_SIGN_NAME", "SMS_CODE_TEMPLATE"]
    browser = signed_in(staff("system"))
    page = browser.get("/admin/health/launch/").text
    assert ("WECHAT_SERVICE_APP_ID" in page, "never shown" in page) == (True, False)
    assert "Not set up: Public HTTPS address" in browser.get("/admin/health/").text


def test_it_follows_the_first_payment_and_the_urgent_messages(db, gateway, settings):  # noqa: F811
    settings.PAYMENT_METHODS, trial = ["alipay_qr"], "A first payment and refund: Alipay"
    set_up_sms(settings, gateway)
    assert (missing()["Alipay"], missing()[trial]) == ([], ["Alipay, QR code", "A refund"])
    buyer, fen = BuyerFactory(), Decimal("0.01")
    pay_online(gateway, commands.start_top_up(by(buyer), amount=fen, method="alipay_qr").payment)
    commands.return_top_ups(by(buyer), amount=fen)
    run_jobs()
    Template.objects.exclude(code="recall.started").update(sms_template_id="1004")
    assert (missing()[trial], missing()["Urgent messages by SMS"]) == ([], ["recall.started"])
