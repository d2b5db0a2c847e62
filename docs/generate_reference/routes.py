"""From an API route to its view, and to the commands that the view runs."""

import inspect
import re
from collections.abc import Iterator
from typing import Any

from drf_spectacular.generators import EndpointEnumerator

from apps.core.admin.dialogs import command_view
from apps.core.commands import Command
from docs.generate_reference.markdown import code, source, table


def _commands(method: Any) -> list[Command[..., Any]]:
    """Those that it names, itself or through a module, and the one that `endpoint` was given."""
    method = inspect.unwrap(method)
    names = method.__code__.co_names
    seen = [*inspect.getclosurevars(method).nonlocals.values(), *map(method.__globals__.get, names)]
    seen += [vars(module).get(name) for module in seen if inspect.ismodule(module) for name in names]
    return list(dict.fromkeys(each for each in seen if isinstance(each, Command)))


def page() -> Iterator[str]:
    yield "# API routes"
    yield (
        "Each route with its view, and the commands that the view names. `/api/docs/` has their fields. In the admin,"
        " `/admin/<app>/<model>/<id>/do/<CODE>/` runs the [command](commands.md) with that code, through"
        f" {source(command_view)}. The merchant portal does the same under `/merchant/`."
    )
    rows = []
    for path, _pattern, verb, view in EndpointEnumerator().get_api_endpoints():
        method = getattr(view.cls, getattr(view, "actions", {}).get(verb.lower(), verb.lower()))
        commands = "<br>".join(f"{code(each.code)}: {source(each)}" for each in _commands(method) if verb != "GET")
        rows.append([code(re.sub(r"\{pk\}", "{id}", path)), verb, source(view.cls), commands])
    yield table(["Route", "Method", "View", "Runs"], sorted(rows))
