import runpy
import secrets

import pytest
from django.core.files.storage import default_storage
from moto.server import ThreadedMotoServer

import config.settings


@pytest.fixture
def settings_with(monkeypatch):
    """The settings that these variables give."""

    def read(**variables):
        with monkeypatch.context() as patch:
            for name, value in variables.items():
                patch.setenv(name, value)
            return runpy.run_path(config.settings.__file__)

    return read


@pytest.fixture
def bucket(settings, settings_with, monkeypatch):
    """Uploads go to an S3 server on loopback. Gives its bucket."""
    monkeypatch.setenv("AWS_EC2_METADATA_DISABLED", "true")
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    settings.STORAGES = settings_with(
        S3_BUCKET=f"uploads-{secrets.token_hex(4)}",
        S3_ENDPOINT_URL=f"http://127.0.0.1:{server.get_host_and_port()[1]}",
        S3_ACCESS_KEY="test",
        S3_SECRET_KEY="test",
    )["STORAGES"]
    default_storage.bucket.create()
    yield default_storage.bucket
    server.stop()
