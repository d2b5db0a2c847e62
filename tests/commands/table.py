"""Reads commands.txt."""

from pathlib import Path
from typing import NamedTuple


class Line(NamedTuple):
    # The label of the model that it acts on, if any.
    target: str | None
    who: set
    # Empty for any state.
    states: set
    has_condition: bool


def read():
    table = {}
    for line in Path(__file__).with_name("commands.txt").read_text().splitlines():
        if line.startswith("["):
            target = None if line == "[no record]" else line.strip("[]")
        elif line and not line.startswith("#"):
            code, who, *states = line.split("|")
            words = set("".join(states).split())
            assert code.strip() not in table, f"{code} is in two lines"
            table[code.strip()] = Line(target, set(who.split()), words - {"any", "?"}, "?" in words)
    return table


COMMAND_TABLE = read()
