"""The Markdown files link only to what exists, and the manual's index leads to every page."""

import posixpath
import re
import subprocess
import unicodedata
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.helpers import skip_unless

ROOT = Path(__file__).parent.parent
INDEX = "docs/README.md"

FENCED_CODE = re.compile(r"^ *(`{3,}|~{3,}).*?^ *\1", re.MULTILINE | re.DOTALL)
COMMENT = re.compile(r"<!--.*?-->", re.DOTALL)
INLINE_CODE = re.compile(r"(`+)(.+?)\1")
HEADING = re.compile(r"^#{1,6} +(.+?)(?: +#+)? *$", re.MULTILINE)
HTML_ANCHOR = re.compile(r'<\w[^>]*\s(?:id|name)="([^"]+)"')
LINKS = (
    re.compile(r"\]\(\s*<?([^\s)>]+)"),  # [text](target) and ![text](target)
    re.compile(r"^\[[^\]^]+\]: +(\S+)", re.MULTILINE),  # [label]: target
    re.compile(r'<\w[^>]*\s(?:href|src)="([^"]+)"'),
)


def prose(text):
    return COMMENT.sub("", FENCED_CODE.sub("", text))


def slug(heading):
    """As GitHub makes it: letters and digits of any script, `-` and `_` stay, and each space becomes a hyphen."""
    shown = re.sub(r"\[([^\]]*)\]\([^)]*\)", r"\1", heading)
    shown = re.sub(r"(`[^`]*`)|<[^>]+>", lambda match: match[1] or "", shown)
    kept = (char for char in shown.lower() if char in " -_" or unicodedata.category(char)[0] in "LMN")
    return "".join(kept).replace(" ", "-")


def anchors(text):
    found = set()
    for heading in HEADING.findall(prose(text)):
        anchor, repeats = slug(heading), 0
        while anchor in found:
            repeats += 1
            anchor = f"{slug(heading)}-{repeats}"
        found.add(anchor)
    return found | set(HTML_ANCHOR.findall(prose(text)))


def links(page, text):
    """Each relative link as it is written, with the path from the root and the anchor that it leads to."""
    text = INLINE_CODE.sub("", prose(text))
    for written in (written for pattern in LINKS for written in pattern.findall(text)):
        url = urlsplit(written)
        if not (url.scheme or url.netloc):
            path = posixpath.join(posixpath.dirname(page), unquote(url.path)) if url.path else page
            yield written, posixpath.normpath(path).lstrip("/"), unquote(url.fragment)


def broken_links(pages, files):
    existing = {*files, *(folder.as_posix() for file in files for folder in Path(file).parents)}
    anchors_of = {page: anchors(text) for page, text in pages.items()}
    for page, text in pages.items():
        for written, path, anchor in links(page, text):
            if path not in existing:
                yield f"{page}: {written} (no such file in git)"
            elif anchor and path in pages and anchor not in anchors_of[path]:
                yield f"{page}: {written} (no such heading)"


def unreachable(pages):
    """Links count only within the manual, so a page that just the project's README names is not reached."""
    left = {page for page in pages if page.startswith("docs/")} - {INDEX}
    to_read = [INDEX]
    while to_read:
        page = to_read.pop()
        reached = left & {path for _, path, _ in links(page, pages[page])}
        left -= reached
        to_read += reached
    return sorted(left)


@pytest.fixture(scope="module")
def files():
    skip_unless((ROOT / ".git").exists(), "needs a git checkout")
    listed = subprocess.run(["git", "ls-files", "-z"], cwd=ROOT, capture_output=True, encoding="utf-8", check=True)
    return [file for file in listed.stdout.split("\0") if file and (ROOT / file).exists()]


@pytest.fixture(scope="module")
def pages(files):
    return {file: (ROOT / file).read_text(encoding="utf-8") for file in files if file.endswith(".md")}


def test_every_link_picture_and_anchor_resolves(pages, files):
    broken = list(broken_links(pages, files))
    assert not broken, "\n".join(["Broken links:", *broken])


def test_the_index_leads_to_every_page(pages):
    assert unreachable(pages) == []


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("## 5. Shipping, pickup or consignment", {"5-shipping-pickup-or-consignment"}),
        ("## The desk's `auth/login` & [more](a.md)", {"the-desks-authlogin--more"}),
        ("## `/t/<public_code>`", {"tpublic_code"}),
        ("## 审核：供货单（A0）", {"审核供货单a0"}),
        ("# API\n## API\n## API", {"api", "api-1", "api-2"}),
        ('```sh\n# A comment\n```\n<a id="kept"></a>', {"kept"}),
    ],
)
def test_anchors_are_made_as_on_github(text, expected):
    assert anchors(text) == expected


def test_every_kind_of_broken_link_is_reported():
    pages = {
        "docs/a.md": "# 审核\n[ok](#%E5%AE%A1%E6%A0%B8) [ok](../docs/) [ok](https://example.com/x) `[code](x.md)`",
        "b.md": '[ok](docs/a.md#审核) [no](docs/a.md#gone) ![no](x.png) <img src="y.png">\n[no]: docs/A.md',
    }
    assert list(broken_links(pages, list(pages))) == [
        "b.md: docs/a.md#gone (no such heading)",
        "b.md: x.png (no such file in git)",
        "b.md: docs/A.md (no such file in git)",
        "b.md: y.png (no such file in git)",
    ]


def test_a_page_must_be_reached_from_within_the_manual():
    pages = {
        INDEX: "[a](start/a.md) [out](../README.md)",
        "docs/start/a.md": "[b](../b.md#top)",
        "docs/b.md": "[back](README.md)",
        "docs/alone.md": "[itself](alone.md)",
        "README.md": "[alone](docs/alone.md)",
    }
    assert unreachable(pages) == ["docs/alone.md"]
