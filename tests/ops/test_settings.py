import os
import subprocess
import sys

import pytest
from django.core.exceptions import ImproperlyConfigured
from django.test import Client

from tests.ops.environment import PRODUCTION


@pytest.mark.process
def test_production_passes_the_deployment_checks():
    environment = {**os.environ, **PRODUCTION, "DJANGO_SETTINGS_MODULE": "config.settings", "DATABASE_URL": ""}
    check = [sys.executable, "-m", "config.cli", "check", "--deploy", "--fail-level", "WARNING"]
    done = subprocess.run(check, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    ("variables", "named"),
    [
        ({"SECRET_KEY": ""}, "SECRET_KEY"),
        ({"REDIS_URL": ""}, "REDIS_URL"),
        ({"PUBLIC_URL": "http://farm.example.com"}, "PUBLIC_URL"),
        ({"DEBUG": "1"}, "DEBUG"),
        ({"S3_BUCKET": "b", "S3_ENDPOINT_URL": ""}, "S3_ENDPOINT_URL"),
        ({"S3_BUCKET": "b", "S3_ENDPOINT_URL": "http://127.0.0.1", "S3_ACCESS_KEY": ""}, "S3_ACCESS_KEY"),
    ],
)
def test_what_is_missing_is_named_at_the_start(settings_with, variables, named):
    with pytest.raises(ImproperlyConfigured, match=named):
        settings_with(**{**PRODUCTION, **variables})


@pytest.mark.django_db
def test_only_production_insists_on_https(settings, settings_with):
    assert not Client().get("/admin/login/").cookies["csrftoken"]["secure"]
    for name, value in settings_with(**PRODUCTION).items():
        if name.startswith(("SECURE_", "CSRF_", "ALLOWED_")):
            setattr(settings, name, value)
    client = Client(headers={"Host": "farm.example.com"})
    assert client.get("/admin/login/")["Location"] == "https://farm.example.com/admin/login/"
    page = client.get("/admin/login/", headers={"X-Forwarded-Proto": "https"})
    assert page.cookies["csrftoken"]["secure"]
    assert "max-age=2592000" in page["Strict-Transport-Security"]
    assert Client().get("/healthz", headers={"Host": "127.0.0.1:8000"}).status_code == 200
