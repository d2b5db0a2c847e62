from datetime import date
from io import StringIO

import openpyxl
import pytest
from django.core.management import CommandError, call_command

CLEAN = "库位编码,分区\nX-01-01,常温\n06-8108,常温\n007,冷藏\n"
ROWS = [line.split(",") for line in CLEAN.split()]
SAME = {
    "clean": CLEAN.encode(),
    "excel-utf8": CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
    "excel-gbk": CLEAN.replace("\n", "\r\n").encode("gbk"),
    "excel-unicode-text": CLEAN.replace(",", "\t").encode("utf-16"),
    "english-semicolons": CLEAN.replace("库位编码,分区", " Location Code,ZONE CODE ").replace(",", ";").encode(),
    "title-and-blanks": ("洛杉矶仓库位表,\n,\n" + CLEAN.replace("X-01-01,常温", "ｘ-01-01 ,常温\n,") + ",\n").encode(),
    "old-type": "库位编码,类型,分区\nX-01-01,STORAGE,常温\n06-8108,normal,常温\n007,,冷藏\n".encode(),
    "workbook": ROWS,
}
REFUSED = {
    "duplicate": ((CLEAN + "x-01-01,冷藏\n").encode(), "Row 5: X-01-01 is a duplicate of row 2"),
    "reserved-a0": ((CLEAN + "a0,常温\n").encode(), "Row 5: .*A0 belongs to the system"),
    "code-became-date": ([*ROWS[:2], [date(2026, 1, 2), "常温"]], "Row 3: .*turned this into a date"),
    "code-became-date-in-csv": ((CLEAN + "2-Jan,常温\n").encode(), "Row 5: .*turned this into a date"),
    "other-zone": ((CLEAN + "D111,常温\n").encode(), "Row 5: Slot D111 exists with another zone"),
    "virtual": (b"code,zone,type\nV,Z,VIRTUAL\n", "Row 2: .*Only normal slots"),
    "too-many-rows": (b"code,zone\n" + b"A,B\n" * 100_001, "more than 100,000 rows"),
    "too-large": (b"x" * (20 * 1024 * 1024 + 1), "more than 20 MB"),
}


@pytest.fixture
def run(site, tmp_path):
    def run(content, warehouse="lax1"):
        path, output = tmp_path / "slots", StringIO()
        if isinstance(content, bytes):
            path.write_bytes(content)
        else:
            book = openpyxl.Workbook()
            for row in content:
                book.active.append(row)
            book.save(path)
        call_command("import_locations", warehouse, str(path), stdout=output)
        return output.getvalue()

    return run


@pytest.mark.parametrize("name", SAME)
def test_every_way_of_saving_gives_the_same_three_slots_once(site, run, name):
    assert "3 slots created" in run(SAME[name])
    assert "0 slots created, 3 existed" in run(SAME[name])
    imported = site.warehouse.locations.exclude(zone_code="DRY").order_by("pk")
    assert list(imported.values_list("location_code", "zone_code", "location_type")) == [
        (*row, "NORMAL") for row in ROWS[1:]
    ]


@pytest.mark.parametrize("name", REFUSED)
def test_a_bad_file_imports_nothing_and_names_the_cause(site, run, name):
    content, message = REFUSED[name]
    with pytest.raises(CommandError, match=message):
        run(content)
    assert site.warehouse.locations.count() == 2


def test_an_unknown_warehouse_or_file_is_named(run):
    with pytest.raises(CommandError, match="no overseas warehouse NOPE"):
        run(CLEAN.encode(), "NOPE")
    with pytest.raises(CommandError, match="Cannot read"):
        call_command("import_locations", "LAX1", "no-such-file.csv")
