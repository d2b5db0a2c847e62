"""Who emits each outbox event, read from the source, and who consumes it."""

import ast
from collections import defaultdict
from collections.abc import Iterator
from fnmatch import fnmatch
from importlib import import_module

from apps.core.background.outbox import CONSUMERS
from docs.generate_reference.markdown import code, file_link, source, table
from docs.generate_reference.sources import modules_with


def emitters() -> dict[str, list[str]]:
    """Event -> links to the functions that emit it. A name that is put together at run time has a `*`."""
    found = defaultdict(list)
    for module, tree in modules_with(".emit("):
        for name, function in _functions(tree):
            for event in dict.fromkeys(_emitted(function, module)):
                found[event].append(file_link(name, module))
    return found


def _functions(tree: ast.Module) -> Iterator[tuple[str, ast.AST]]:
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            yield node.name, node
        elif isinstance(node, ast.ClassDef):
            yield from ((f"{node.name}.{each.name}", each) for each in node.body if isinstance(each, ast.FunctionDef))


def _emitted(function: ast.AST, module: str) -> Iterator[str]:
    for node in ast.walk(function):
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute) and node.func.attr == "emit":
            yield from _names(node.args[0], module)


def _names(argument: ast.expr, module: str) -> list[str]:
    match argument:
        case ast.Constant(value=str(name)):
            return [name]
        case ast.Name(id=constant):
            return [getattr(import_module(module), constant)]
        case ast.IfExp(body=one, orelse=other):
            return _names(one, module) + _names(other, module)
        case ast.JoinedStr(values=pieces):
            return ["".join(str(piece.value) if isinstance(piece, ast.Constant) else "*" for piece in pieces)]
    raise ValueError(f"{module}:{argument.lineno}: name the event by a string or a constant")


def page() -> Iterator[str]:
    yield "# Events and consumers"
    yield (
        "A command writes an event in its own transaction. The job `core.deliver_events` later calls each consumer, in"
        " a transaction of its own. A consumer whose name starts with `notices.` sends a message. An event without a"
        " consumer is only recorded."
    )
    emitted, rows = emitters(), []
    for event in sorted({*emitted, *(event for event, _name in CONSUMERS)}):
        by = [link for pattern, links in emitted.items() if fnmatch(event, pattern) for link in links]
        to = [f"{code(name)}: {source(work)}" for (on, name), work in sorted(CONSUMERS.items()) if on == event]
        rows.append([code(event), "<br>".join(by), "<br>".join(to)])
    yield table(["Event", "Emitted by", "Consumers"], rows)
