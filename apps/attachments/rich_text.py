"""Text with headings, lists and pictures. It is sanitised when it is stored, and again when it is shown."""

import re
from typing import Any

import nh3
from django.utils.safestring import SafeString, mark_safe

from apps.attachments.addresses import OWN_IMAGE

MAX_CHARACTERS = 100_000
MAX_PICTURES = 60
# No links: a seller must not lead buyers away, to pay where no refund protects them.
TAGS = {"p", "br", "h2", "h3", "strong", "em", "ul", "ol", "li", "img", "table", "tbody", "tr", "th", "td"}
ATTRIBUTES = {"*": set(), "img": {"src", "alt"}, "th": {"colspan", "rowspan"}, "td": {"colspan", "rowspan"}}
# What other editors write for the same.
SYNONYMS = {"b": "strong", "i": "em", "div": "p", "section": "p", "h1": "h2", "h4": "h3", "h5": "h3", "h6": "h3"}
# Those under which a pasted picture arrives.
SCHEMES = {"http", "https", "data", "blob", "file"}
# These read the sanitiser's own output, in which every `<` of a text is escaped.
SYNONYM = re.compile(rf"<(/?)({'|'.join(SYNONYMS)})>")
WITHOUT_SOURCE = re.compile(r'<img( alt="[^"]*")?>')


def _clean(html: str, tags: set[str], source: Any) -> str:
    def attribute(tag: str, name: str, value: str) -> str | None:
        if name == "alt":
            return re.sub("[<>]", "", value)
        return source(value) if name == "src" else value

    cleaned = nh3.clean(html, tags, attributes=ATTRIBUTES, attribute_filter=attribute, url_schemes={"http", "https"})
    return WITHOUT_SOURCE.sub("", cleaned)


def _picture(address: str) -> str | None:
    """One of ours, or one that an import left on its old host."""
    return address if OWN_IMAGE.fullmatch(address) or address.startswith(("https://", "http://")) else None


def pictures_in(html: str) -> list[str]:
    """Also those that `sanitised` would drop."""
    found: list[str] = []
    nh3.clean(html, {"img"}, attributes={"img": {"src"}}, attribute_filter=_collecting(found), url_schemes=SCHEMES)
    return found


def _collecting(found: list[str]) -> Any:
    return lambda tag, name, value: found.append(value) if name == "src" else None


def text_of(html: str) -> str:
    """Still escaped."""
    return nh3.clean(html, set()).replace("&nbsp;", " ").strip()


def sanitised(html: str) -> str:
    """Empty if it has neither a word nor a picture."""
    renamed = SYNONYM.sub(lambda tag: f"<{tag[1]}{SYNONYMS[tag[2]]}>", _clean(html, TAGS | SYNONYMS.keys(), _picture))
    cleaned = _clean(renamed, TAGS, _picture).replace("<p></p>", "")
    return cleaned if text_of(cleaned) or pictures_in(cleaned) else ""


def is_safe(html: str) -> bool:
    return _clean(html, TAGS, _picture) == html


def for_display(html: str, *, own_only: bool = False) -> SafeString:
    """With pictures of a phone's width."""

    def sized(address: str) -> str | None:
        if OWN_IMAGE.fullmatch(address):
            return f"{address}?w=800"
        return None if own_only else _picture(address)

    return mark_safe(_clean(html, TAGS, sized).replace("<img ", '<img loading="lazy" '))
