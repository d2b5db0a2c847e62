import re
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urljoin

import polib
import pytest
from django.contrib import admin
from django.test import Client
from django.utils import translation

from apps.console.handbook import CHAPTERS, FOLDER, INDEX, MERCHANT, Chapter
from config.home import RESOURCE_DIR
from docs.pictures.scenes import HANDBOOK
from tests.catalog.goods import merchant_user
from tests.factories import BuyerFactory, MerchantFactory, staff, superuser
from tests.helpers import signed_in

pytestmark = pytest.mark.django_db
ROOT, PORTAL = "/admin/handbook/", "/merchant/handbook/"
QUOTED = re.compile("「(.*?)」")
MENU_PATH = re.compile("「([^」]*)」→「([^」]*)」")
# Whose sidebar each chapter describes. The phone pages have none, and only a superuser grants access.
ROLES = {"farm": "operator", INDEX: "operator", "field": None, "system": None}
# Buttons whose names are made of two phrases.
PREFIXES = {"New %(name)s": "%(name)s", "%(action)s, in bulk": "%(action)s"}


def manager():
    return merchant_user(MerchantFactory())


def source(name):
    return (FOLDER / f"{name}.md").read_text(encoding="utf-8")


def article(client, url):
    reply = client.get(url)
    assert reply.status_code == 200, url
    return re.search("<article.*</article>", reply.text, re.DOTALL)[0]


def broken_links(client, urls):
    pages = {url: article(client, url) for url in urls}
    for url, html in pages.items():
        for link in re.findall('href="([^"]*)">(?!<img)', html):
            page, _, anchor = urljoin(url, link).partition("#")
            if page not in pages or (anchor and f'id="{unquote(anchor)}"' not in pages[page]):
                yield url, unquote(link)
        for picture in re.findall('src="(.*?)"', html):
            assert f'<a href="{picture}"><img' in html
            reply = client.get(picture)
            if reply["Content-Type"] != "image/png" or not reply.getvalue().startswith(b"\x89PNG"):
                yield url, picture


@cache
def names_on_screens():
    catalogue = "locale/zh_Hans/LC_MESSAGES/django.mo"
    ours = {entry.msgid: entry.msgstr for entry in polib.mofile(RESOURCE_DIR / catalogue)}
    phrases = {
        entry.msgstr
        for folder in (RESOURCE_DIR, Path(admin.__file__).parent)
        for entry in polib.mofile(folder / catalogue)
    }
    return phrases | {ours[frame].replace(gap, phrase) for frame, gap in PREFIXES.items() for phrase in phrases}


def test_every_chapter_opens_for_staff_and_its_links_and_pictures_resolve():
    urls = [ROOT if name == INDEX else f"{ROOT}{name}/" for name in CHAPTERS]
    client = signed_in(staff("support"))
    assert list(broken_links(client, urls)) == []
    assert [url for url in urls[1:] if f'href="{url}"' not in article(client, ROOT)] == []
    assert f'href="{ROOT}"' in client.get("/admin/orders/order/").text


def test_the_portal_has_the_merchants_chapter_alone():
    client = signed_in(manager())
    assert "<h1" in article(client, PORTAL)
    assert list(broken_links(client, [PORTAL])) == []
    assert f'href="{PORTAL}"' in client.get("/merchant/").text
    assert [client.get(PORTAL + path).status_code for path in ("finance/", "images/finance-payout.png")] == [404, 404]


def test_the_folder_holds_what_is_served_and_the_script_takes_every_picture():
    assert {path.stem for path in FOLDER.glob("*.md")} == set(CHAPTERS)
    shown = {picture for name in CHAPTERS for picture in Chapter(name).pictures()}
    assert shown == {f"images/{path.name}" for path in FOLDER.glob("images/*")}
    assert shown == {f"images/{name}.png" for name in HANDBOOK}


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_quoted_name_is_one_that_a_screen_has(name):
    quoted = set(QUOTED.findall(source(name)))
    assert quoted
    assert quoted - names_on_screens() == set()


@pytest.mark.parametrize("name", CHAPTERS)
def test_every_menu_path_is_in_its_readers_sidebar(name):
    if name == MERCHANT:
        reader, url = manager(), PORTAL
    else:
        role = ROLES.get(name, name)
        reader, url = staff(role) if role else superuser(), ROOT
    sidebar = signed_in(reader, "zh-hans").get(url).context["sidebar_navigation"]
    with translation.override("zh-hans"):
        offered = {(str(group.get("title")), str(item["title"])) for group in sidebar for item in group["items"]}
        if name != MERCHANT:
            everything = signed_in(reader, "zh-hans").get("/admin/all/").context["groups"]
            offered |= {("全部记录", str(item["title"])) for _title, items in everything for item in items}
    assert set(MENU_PATH.findall(source(name))) - offered == set()


def test_anything_else_is_not_found():
    client = signed_in(staff("operator"))
    paths = ("nothing/", "operator.md", "images/", "images/nothing.png", "images/..%2FREADME.md", "images/%00")
    assert [client.get(ROOT + path).status_code for path in paths] == [404] * len(paths)


def test_html_in_a_chapter_stays_text(monkeypatch, tmp_path):
    (tmp_path / "README.md").write_text("## <b>\n\n<script>alert(1)</script>")
    monkeypatch.setattr("apps.console.handbook.FOLDER", tmp_path)
    page = signed_in(staff("operator")).get(ROOT).text
    assert ("&lt;script&gt;alert(1)" in page, "<b>" in page) == (True, False)


def test_outsiders_are_sent_to_sign_in():
    for root, other in ((ROOT, manager()), (PORTAL, staff("operator"))):
        for client in (Client(), signed_in(BuyerFactory()), signed_in(other)):
            for url in (root, f"{root}images/merchant-home.png"):
                assert client.get(url).url.startswith(root.replace("handbook", "login")), url
