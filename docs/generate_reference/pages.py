from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from django.apps import apps
from django.utils import translation

from docs.generate_reference import events, models, registries, routes
from docs.generate_reference.markdown import app_of, model_link, table

FOLDER = Path(__file__).parents[1] / "reference"
NOTICE = "<!-- Made from the code by `make reference`. Do not edit. -->"


def pages() -> dict[str, str]:
    """File name -> text."""
    by_app = defaultdict(list)
    for model in sorted(apps.get_models(), key=lambda model: model.__name__):
        if model.__module__.startswith("apps."):
            by_app[app_of(model)].append(model)
    made: dict[str, Iterable[str]] = {
        "README.md": _index(by_app),
        "commands.md": registries.commands_page(),
        "events.md": events.page(),
        "jobs.md": registries.jobs_page(),
        "registries.md": registries.registries_page(),
        "routes.md": routes.page(),
        **{f"{app}.md": _app_page(app, own) for app, own in by_app.items()},
    }
    with translation.override("en"):
        return {name: "\n\n".join([NOTICE, *blocks]) + "\n" for name, blocks in made.items()}


def _index(by_app: dict[str, list[Any]]) -> Iterator[str]:
    yield "# Reference"
    yield "These pages are made from the code by `make reference`, and a test fails when they are out of date."
    yield table(
        ["To find", "Open"],
        [
            ["The code behind an API route", "[Routes](routes.md)"],
            ["The function behind a button or an operation code", "[Commands](commands.md)"],
            ["What happens after `ctx.emit`", "[Events and consumers](events.md)"],
            ["What the clock does", "[Jobs](jobs.md)"],
            ["The implementations of an abstract class", "[Registries](registries.md)"],
        ],
    )
    yield "## Tables and states"
    rows = ([f"[{app}]({app}.md)", ", ".join(map(model_link, own))] for app, own in sorted(by_app.items()))
    yield table(["App", "Models"], rows)


def _app_page(app: str, own: list[Any]) -> Iterator[str]:
    yield f"# The tables of {app}"
    for model in own:
        yield from models.section(model)
