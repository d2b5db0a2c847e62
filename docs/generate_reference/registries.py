"""Commands, jobs, and every other registry with its entries."""

import ast
from abc import ABC
from collections.abc import Iterator
from importlib import import_module
from typing import Any

from django.utils.functional import Promise

from apps.core.background.jobs import JOBS
from apps.core.commands import COMMANDS, Command
from apps.core.registry import Registry
from docs.generate_reference.markdown import app_of, both_languages, code, file_link, model_link, source, table
from docs.generate_reference.sources import modules_with

OWN_PAGES = {"COMMANDS": "commands.md", "JOBS": "jobs.md", "CONSUMERS": "events.md", "NOTICES": "events.md"}


def commands_page() -> Iterator[str]:
    yield "# Commands"
    yield (
        "Every business action, by the app whose code runs. In place of a permission, `buyer` means any buyer,"
        " `signed in` any account, and `system` jobs alone. No states means any state."
    )
    for app in sorted({app_of(each.function) for each in COMMANDS.values()}):
        yield f"## {app}"
        rows = sorted(_command(each) for each in COMMANDS.values() if app_of(each.function) == app)
        yield table(["Code", "Label", "Function", "Permission", "Record", "In states"], rows)


def _command(command: Command[..., Any]) -> list[str]:
    target = model_link(command.target_model) if command.target_model else ""
    states = code(*sorted(command.states)) + " (and a further condition)" * bool(command.when)
    return [code(command.code), both_languages(command.label), source(command), code(command.perm), target, states]


def jobs_page() -> Iterator[str]:
    yield "# Jobs"
    yield "Beat wakes each job at its interval. The job asks its query for the rows that are due, and works on those."
    rows = (
        [code(name), both_languages(job.label), f"{job.every.total_seconds():.0f}", source(job.due), source(job.work)]
        for name, job in sorted(JOBS.items())
    )
    yield table(["Job", "Label", "Every (seconds)", "Query", "Work"], rows)


def _declared() -> Iterator[tuple[str, str, Registry]]:
    """Each registry's name and module."""
    for module, tree in modules_with("Registry("):
        for node in tree.body:
            if isinstance(node, ast.AnnAssign) and isinstance(node.target, ast.Name):
                value = getattr(import_module(module), node.target.id)
                if isinstance(value, Registry):
                    yield node.target.id, module, value


def registries_page() -> Iterator[str]:
    yield "# Registries"
    yield (
        "Where go-to-definition stops at a registry or an abstract class, look it up here."
        " [Architecture](../developing/architecture.md#wiring) explains how they are filled."
    )
    for name, module, registry in _declared():
        yield f"## {name}"
        yield f"{registry.holds}. It is declared as {file_link(name, module)}."
        if name in OWN_PAGES:
            yield f"The entries are in [{OWN_PAGES[name]}]({OWN_PAGES[name]})."
        elif len(entries := {_entry(value) for value in registry.values()}) == 1 < len(registry):
            yield f"Each of these is declared as one {entries.pop()}: {code(*sorted(registry))}."
        else:
            yield table(["Key", "Entry"], sorted([_key(key), _entry(value)] for key, value in registry.items()))


def _key(key: Any) -> str:
    return code(*key) if isinstance(key, tuple) else code(key)


def _entry(value: Any) -> str:
    """An implementation is shown with its base class, and with any other that it holds."""
    if isinstance(value, Promise):
        return both_languages(value)
    if not isinstance(value, ABC):
        return source(value)
    held = [getattr(value, name) for name in dir(type(value)) if isinstance(getattr(type(value), name), ABC)]
    return "<br>".join(f"{source(each)} implements {source(_base(each))}" for each in (value, *held))


def _base(implementation: ABC) -> type:
    return next(base for base in type(implementation).__mro__ if ABC in base.__bases__)
