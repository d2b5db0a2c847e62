"""Addresses as people write them: in one piece, with the region's names in full, shortened or left out."""

import re
from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from apps.core.types import phone_numbers
from apps.core.types.text import tidy
from apps.places import regions

MAX_LENGTH = 300
ENDING = re.compile(r"(特别行政区|(维吾尔|壮族|回族)?自治区|自治[州县旗]|地区|新区|街道|[省市区县镇盟旗])\Z")
PEOPLES = re.compile(r"(?<=..)((土家|蒙古|朝鲜|哈尼|布依|傈僳|景颇|.)族|蒙古|哈萨克|柯尔克孜).*")
LABELS = re.compile(
    r"(?:(?P<name>收[货件]人(?:姓名)?|联系人|姓名)|(?:收货|联系)?(?:手机号码?|手机|电话(?:号码)?|方式)|所在地区|地区|省市区"
    r"|(?:收[货件]|详细|联系)?地址)\s*:\s*"
)
POSTCODE = re.compile(r"(邮编|邮政编码)\s*:?\s*[0-9]{6}|(?<=[,;\s])[0-9]{6}(?=[,;\s]|\Z)")
PHONE = re.compile(
    r"(?:\+86[- ]?|\(\+?86\) ?|(?<![0-9])(?:86[- ]?)?)1[3-9][0-9][- ]?[0-9]{4}[- ]?[0-9]{4}"
    r"(?:[-转][0-9]{3,6})?(?![0-9])"
    r"|(?<![0-9])0[0-9]{2,3}[- ]?[0-9]{7,8}(?![0-9])"
)
GAP = " ,;。、/|-"
NAME = re.compile(r"[^\W\d]{1,4}(先生|女士)?|[^\W\d]+·[^\W\d]+|[A-Za-z]{2,}")
PLACE = re.compile(r"([室栋幢座层楼号院苑园店站柜口厦司场馆校心台区路街镇村]|大厦|广场)\Z")
# After a shortened name these show that it is a street's, as in 中山路.
STREET = ("路", "街", "大道", "大街", "大学", "大厦", "东路", "西路", "南路", "北路", "中路")
# After a region's name these begin the name of one of its offices, as in 余杭区人民医院.
WHOSE = ("人民", "政府", "第", "中医", "中心", "妇幼", "公安", "图书馆", "实验", "立")


class Found(NamedTuple):
    """A run of region names in a text."""

    code: str
    start: int
    end: int
    names: int


@dataclass
class Parts:
    name: str = ""
    phone: str = ""
    province_code: str = ""
    city_code: str = ""
    district_code: str = ""
    detail: str = ""


@cache
def _spellings() -> dict[str, list[str]]:
    """The codes that each name can mean."""
    meant: dict[str, list[str]] = {}
    for code, name in regions.names().items():
        short = PEOPLES.sub("", ENDING.sub("", name))
        for spelling in {name, short if len(short) > 1 else name, f"{short}州" if name.endswith("自治州") else name}:
            meant.setdefault(spelling, []).append(code)
    return meant


def _runs(text: str, start: int, at: int, within: str, names: int) -> list[Found]:
    """Every way to read on from `at` with regions that lie within the last one."""
    while within and text[at : at + 1] and (text[at] in GAP or text.startswith("市辖区", at)):
        at += 1 if text[at] in GAP else 3
    found = []
    for end in range(at + 2, min(len(text), at + 16) + 1):
        for code in _spellings().get(text[at:end], ()):
            is_short = text[at:end] != regions.region_name(code)
            if (not within or within in regions.lineage(code)[:-1]) and not (is_short and text.startswith(STREET, end)):
                found += [Found(code, start, end, names + 1), *_runs(text, start, end, code, names + 1)]
    return found


def _region(text: str) -> Found | None:
    """The first long run. Where it could be several regions, such as 朝阳区 alone, its code is empty."""
    runs = [run for at in range(len(text)) for run in _runs(text, at, at, "", 0)]
    # One shortened name is as likely a person's, such as 李中山.
    runs = [run for run in runs if run.names > 1 or text[run.start : run.end] == regions.region_name(run.code)]
    if not runs:
        return None
    first = min(runs, key=lambda run: (-min(run.names, 2), run.start))
    alike = [run for run in runs if run.start == first.start]
    best = max(alike, key=lambda run: (run.end, run.names, len(regions.lineage(run.code))))
    rivals = {run.code for run in alike if run.end == best.end} - {*regions.lineage(best.code)}
    return best._replace(code="", end=best.start) if rivals else best


def without_region(code: str, text: str) -> str:
    """`text` without the names of that region, or of those above it, that it starts with."""
    own, text = regions.lineage(code), text.strip()
    while runs := [
        run
        for run in _runs(text, 0, 0, "", 0)
        if run.code in own and (run.names > 1 or text[: run.end] == regions.region_name(run.code))
    ]:
        rest = text[max(run.end for run in runs) :]
        if rest.startswith(WHOSE):
            break
        text = rest.lstrip(GAP)
    return text


def whole_address(code: str, detail: str) -> str:
    """With the region once, whether or not the detail repeats it."""
    return f"{regions.full_name(code)} {without_region(code, detail)}".strip() if code else detail


def _name_among(before: str, after: str) -> tuple[str, str]:
    """Gives the name, and what is left of the text after the region."""
    if before := before.removesuffix("中国").strip(GAP):
        return before, after
    pieces = re.split(r"[,;。\s]+", after.strip(GAP))
    if len(pieces) > 1 and NAME.fullmatch(pieces[-1]) and not PLACE.search(pieces[-1]):
        return pieces[-1], after.strip(GAP).removesuffix(pieces[-1])
    return "", after


def split_address(pasted: str) -> Parts:
    """What cannot be told stays empty, and whatever is left over is the detail."""
    parts, text = Parts(), POSTCODE.sub(",", tidy(re.sub(r"[\r\n]+", ",", pasted)))
    text = re.sub(r"\(收\)| 收(?=[,;\s]|\Z)", " ", text)
    if phone := PHONE.search(text):
        parts.phone, text = phone_numbers.plain(phone[0]), f"{text[: phone.start()]},{text[phone.end() :]}"
    if label := next((label for label in LABELS.finditer(text) if label["name"]), None):
        name = re.split(r"[,;]| (?![A-Za-z])", LABELS.sub(",", text[label.end() :]))[0]
        parts.name, text = name, text[: label.start()] + text[label.end() + len(name) :]
    text = LABELS.sub(",", text)
    if region := _region(text):
        before, after = text[: region.start].strip(GAP), text[region.end :]
    else:
        first, *rest = re.split(r"[,;\s]+", text.strip(GAP), maxsplit=1)
        before, after = (first, "".join(rest)) if NAME.fullmatch(first) and not PLACE.search(first) else ("", text)
    if region and region.code:
        codes = regions.lineage(region.code)
        # A municipality is its own city.
        codes += only if len(codes) == 1 and len(only := regions.children(region.code)) == 1 else []
        parts.province_code, parts.city_code, parts.district_code = [*codes, "", ""][:3]
        after = without_region(region.code, after.strip(GAP))
    if parts.name:
        after = f"{before} {after}"
    else:
        parts.name, after = _name_among(before, after)
    parts.detail = " ".join(re.sub(r"[,;]", " ", after).split()).strip(GAP)
    return parts
