"""Tables, links and names, for pages that lie in docs/reference."""

import inspect
from collections.abc import Iterable, Sequence
from typing import Any

from django.utils import translation

from apps.core.commands import Command


def table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(str(cell).replace("|", r"\|") for cell in line) + " |" for line in lines)


def code(*names: object) -> str:
    return ", ".join(f"`{name}`" for name in names)


def both_languages(label: Any) -> str:
    with translation.override("zh-hans"):
        chinese = str(label)
    return chinese if chinese == str(label) else f"{label} / {chinese}"


def file_link(text: str, module: str) -> str:
    """To the file, and not to a line, so that the reference changes only when the wiring does."""
    return f"[`{text}`](../../{module.replace('.', '/')}.py)"


def source(thing: Any) -> str:
    """A link to a function, a class, an object's class or a command's function."""
    thing = inspect.unwrap(thing.function if isinstance(thing, Command) else thing)
    named = thing if inspect.isfunction(thing) or inspect.isclass(thing) else type(thing)
    name = named.__qualname__.rpartition("<locals>.")[2]
    return file_link(name, named.__module__) if named.__module__.startswith("apps.") else code(name)


def app_of(thing: Any) -> str:
    """The app whose folder holds it, such as `cloud.resale`. That may differ from a model's released label."""
    _apps, first, *rest = thing.__module__.split(".")
    return f"{first}.{rest[0]}" if first in ("cloud", "farm", "overseas") else str(first)


def model_link(model: Any) -> str:
    return f"[{model.__name__}]({app_of(model)}.md#{model.__name__.lower()})"
