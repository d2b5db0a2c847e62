"""A model's section: its table, and the states that django-fsm knows of."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from django_fsm import FSMFieldMixin

from apps.core.commands import COMMANDS
from apps.core.records import Journal
from docs.generate_reference.markdown import both_languages, code, model_link, source, table


def section(model: Any) -> Iterator[str]:
    meta = model._meta
    yield f"## {model.__name__}"
    facts = f"{both_languages(meta.verbose_name)}. {source(model)} has the table `{meta.db_table}`"
    yield f"{facts} and the label `{meta.label_lower}`." + " Its rows never change." * issubclass(model, Journal)
    fields = [*meta.concrete_fields, *meta.many_to_many]
    yield table(["Column", "Type", "Meaning"], (_column(field) for field in fields if not field.primary_key))
    for field in meta.concrete_fields:
        if isinstance(field, FSMFieldMixin) and (moves := _moves(model, field)):
            yield f"### {model.__name__}.{field.name}"
            yield _states(model, field)
            yield "Each cell names the transitions from its row's state to its column's."
            yield _matrix(field, moves)
            yield _diagram(field, moves)


def _column(field: Any) -> list[str]:
    kind = type(field).__name__.removesuffix("Field")
    if other := field.related_model:
        kind = f"→ {model_link(other) if other.__module__.startswith('apps.') else code(other._meta.label)}"
    return [code(field.column or field.name), kind + ", may be null" * field.null, both_languages(field.verbose_name)]


def _moves(model: Any, field: Any) -> dict[tuple[str, str], list[str]]:
    """(From, to) -> the names of the transitions."""
    moves = defaultdict(list)
    for transition in sorted(field.get_all_transitions(model), key=lambda each: each.name):
        moves[transition.source, transition.target].append(transition.name)
    order = [state for state, _label in field.flatchoices]
    return dict(sorted(moves.items(), key=lambda move: [order.index(state) for state in move[0]]))


def _states(model: Any, field: Any) -> str:
    commands = [each for each in COMMANDS.values() if each.target_model is model and field.name == "status"]
    rows = (
        [code(state), both_languages(label), code(*sorted(each.code for each in commands if state in each.states))]
        for state, label in field.flatchoices
    )
    return table(["State", "Meaning", "Commands that ask for this state"], rows)


def _matrix(field: Any, moves: dict[tuple[str, str], list[str]]) -> str:
    states = [state for state, _label in field.flatchoices]
    sources, targets = ([state for state in states if any(move[end] == state for move in moves)] for end in (0, 1))
    rows = ([code(start), *(", ".join(moves.get((start, end), ())) for end in targets)] for start in sources)
    return table(["From", *map(code, targets)], rows)


def _diagram(field: Any, moves: dict[tuple[str, str], list[str]]) -> str:
    start = [f"    [*] --> {field.default}"] if field.has_default() else []
    arrows = [f"    {start} --> {end}: {', '.join(names)}" for (start, end), names in moves.items()]
    return "\n".join(["```mermaid", "stateDiagram-v2", *start, *arrows, "```"])
