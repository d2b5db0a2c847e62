"""The staff handbook: the Markdown in docs/handbook, shown inside the admin and the portal."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import Any

from django.contrib import admin
from django.http import FileResponse, Http404, HttpRequest, HttpResponse
from django.template.response import TemplateResponse
from django.urls import path, reverse
from django.utils.html import escape
from django.utils.safestring import mark_safe
from django.utils.translation import gettext as _
from markdown_it import MarkdownIt
from markdown_it.token import Token

from apps.core.admin import merchants
from config.home import RESOURCE_DIR

FOLDER = RESOURCE_DIR / "docs" / "handbook"
INDEX = "README"
# The portal shows this chapter alone, so it links to no other.
MERCHANT = "merchant"
CHAPTERS = (
    INDEX,
    "operator",
    "farm",
    "reviewer",
    "finance",
    "support",
    "warehouse",
    "field",
    "overseas",
    MERCHANT,
    "system",
)
MARKDOWN = MarkdownIt("commonmark", {"html": False}).enable("table")


def _picture_that_opens(renderer: Any, tokens: Sequence[Token], index: int, options: Any, env: Any) -> str:
    """On a phone a picture of a desktop screen is too small to read in place."""
    address = escape(tokens[index].attrs["src"])
    return f'<a href="{address}">{renderer.image(tokens, index, options, env)}</a>'


MARKDOWN.add_render_rule("image", _picture_that_opens)


@dataclass(frozen=True)
class Heading:
    text: str
    anchor: str


class Chapter:
    def __init__(self, name: str) -> None:
        if name not in CHAPTERS:
            raise Http404
        self.tokens = MARKDOWN.parse((FOLDER / f"{name}.md").read_text(encoding="utf-8"))

    def headings(self, tag: str) -> list[Heading]:
        return [heading for token, heading in self._headings() if token.tag == tag]

    def pictures(self) -> set[str]:
        return {str(token.attrs["src"]) for token in self._inline("image")}

    def html(self, root: str) -> str:
        """The files link to each other as a Git host needs. Here those links lead below `root`."""
        for token, heading in self._headings():
            token.attrs["id"] = heading.anchor
        for token in self._inline("image"):
            token.attrs["src"] = f"{root}{token.attrs['src']}"
        for token in self._inline("link_open"):
            if link := re.fullmatch(r"(\w+)\.md(#.*)?", str(token.attrs["href"])):
                name, anchor = link.groups("")
                token.attrs["href"] = root + ("" if name == INDEX else f"{name}/") + anchor
        return mark_safe(MARKDOWN.renderer.render(self.tokens, MARKDOWN.options, {}))

    def _headings(self) -> Iterator[tuple[Token, Heading]]:
        for token, inside in pairwise(self.tokens):
            if token.type == "heading_open":
                # As Git hosts name them, so that a link to a task works in both places.
                anchor = re.sub(r"[^\w -]", "", inside.content).replace(" ", "-").lower()
                yield token, Heading(inside.content, anchor)

    def _inline(self, kind: str) -> list[Token]:
        return [child for token in self.tokens for child in token.children or () if child.type == kind]


def _page(request: HttpRequest, site: admin.AdminSite, chapter: Chapter, root: str, *, back: bool) -> HttpResponse:
    context = {
        **site.each_context(request),
        "title": _("Handbook"),
        "text": chapter.html(root),
        "tasks": chapter.headings("h2"),
        "index_url": root if back else None,
    }
    return TemplateResponse(request, "console/handbook.html", context)


def staff_chapter(request: HttpRequest, name: str = INDEX) -> HttpResponse:
    return _page(request, admin.site, Chapter(name), reverse("handbook"), back=name != INDEX)


def merchant_chapter(request: HttpRequest) -> HttpResponse:
    return _page(request, merchants.site, Chapter(MERCHANT), reverse("merchant-handbook"), back=False)


def _picture(name: str, allowed: set[str]) -> FileResponse:
    if (wanted := f"images/{name}") not in allowed:
        raise Http404
    return FileResponse((FOLDER / wanted).open("rb"), headers={"Cache-Control": "private, max-age=3600"})


@cache
def _pictures_of(*chapters: str) -> set[str]:
    return {picture for name in chapters for picture in Chapter(name).pictures()}


def staff_picture(request: HttpRequest, name: str) -> FileResponse:
    return _picture(name, _pictures_of(*CHAPTERS))


def merchant_picture(request: HttpRequest, name: str) -> FileResponse:
    return _picture(name, _pictures_of(MERCHANT))


for_staff, for_merchants = admin.site.admin_view, merchants.site.admin_view

urlpatterns = [
    path("admin/handbook/", for_staff(staff_chapter), name="handbook"),
    path("admin/handbook/<slug:name>/", for_staff(staff_chapter)),
    path("admin/handbook/images/<str:name>", for_staff(staff_picture, cacheable=True)),
    path("merchant/handbook/", for_merchants(merchant_chapter), name="merchant-handbook"),
    path("merchant/handbook/images/<str:name>", for_merchants(merchant_picture, cacheable=True)),
]
