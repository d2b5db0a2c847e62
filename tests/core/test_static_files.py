import gzip
import json
import re

import pytest
from django.templatetags.static import static

from apps.core import bundles, static_files
from config.home import RESOURCE_DIR

pytestmark = pytest.mark.django_db
STYLES = (RESOURCE_DIR / "static/shop/shop.css").read_bytes()


def test_a_file_under_the_hash_is_kept_for_ever_and_compressed_for_those_who_accept_that(client):
    address = static("shop/shop.css")
    assert re.fullmatch(r"/static/[0-9a-f]{12}/shop/shop.css", address)
    packed, plain = client.get(address, headers={"Accept-Encoding": "gzip, br"}), client.get(address)
    assert gzip.decompress(packed.content) == plain.content == STYLES
    assert (packed["Content-Encoding"], packed["Vary"]) == ("gzip", "Accept-Encoding")
    assert "immutable" in plain["Cache-Control"]
    assert plain["Content-Type"] == "text/css; charset=utf-8"


@pytest.mark.parametrize("folder", ["", "0123456789ab/"])
def test_under_no_hash_or_another_releases_it_is_asked_for_again(client, folder):
    reply = client.get(f"/static/{folder}shop/shop.css")
    assert (reply.content, reply["Cache-Control"]) == (STYLES, "no-cache")
    assert client.get(f"/static/{folder}shop/shop.css", headers={"If-None-Match": reply["ETag"]}).status_code == 304


@pytest.mark.parametrize("name", ["../config/settings.py", "shop", "shop/none.js"])
def test_nothing_else_is_served(client, name):
    assert client.get(f"/static/{name}").status_code == 404


def test_the_hash_follows_the_content(tmp_path, monkeypatch):
    monkeypatch.setattr(static_files, "_paths", lambda: {"a.js": tmp_path / "a.js"})
    hashes = {(tmp_path / "a.js").write_text(text) and static_files.version.__wrapped__() for text in ("one", "two")}
    assert len(hashes) == 2


def test_the_shops_bundle_has_every_module_after_those_that_it_imports(client):
    sources = json.loads(re.search(r"of (\[.*\])\) \{", client.get(static("shop/bundle.js")).text)[1])
    names = [source.rpartition("sourceURL=")[2].strip() for source in sources]
    assert {f"shop/{path.name}" for path in (RESOURCE_DIR / "static/shop").glob("*.js")} <= set(names)
    assert names[-1] == "shop/main.js"
    for position, source in enumerate(sources):
        assert not re.search(r"""(from|import) ["']\.""", source), names[position]
        assert all(int(imported) < position for imported in re.findall(r"\0(\d+)", source))


def test_modules_that_import_each_other_are_named():
    sources = {"a.js": 'import "./b.js";\n', "b.js": 'import {\n  a,\n} from "./a.js";\n'}
    with pytest.raises(ValueError, match=r"a\.js, b\.js"):
        bundles.bundle("a.js", sources.get)
