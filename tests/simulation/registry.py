"""What a business line declares: its actions, how the model follows it, and the figures to compare."""

import inspect
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal

LINES = {}
# By a model's label and a step's name, or by an event's type.
FOLLOWERS = defaultdict(list)
SHOWN = {}


class NothingToDo(Exception):  # noqa: N818
    """An action found no row to act on, or its command was refused."""


@dataclass
class Action:
    line: str
    weight: float
    act: Callable


class Line:
    def __init__(self, name):
        self.name, self.actions, self.prepare = name, [], None
        LINES[name] = self

    def set_up(self, function):
        self.prepare = function

    def action(self, weight):
        def register(function):
            self.actions.append(Action(self.name, weight, function))
            return function

        return register

    def routine(self, weight, command, by="maker", where=None, **inputs):
        """A command on any row that offers it. The model learns of it from the steps that it takes."""
        parameters = inspect.signature(command.function).parameters
        if "reason" in parameters:
            inputs.setdefault("reason", "Checked")

        @self.action(weight)
        def act(world):
            row = world.pick(command, **(where or {}))
            world.send(command, row.user if by == "owner" else getattr(world, by), row, **inputs)


def follows(model, *steps):
    """The function gets the world and the row's id."""

    def register(function):
        for step in steps:
            assert hasattr(model, step), f"{model.__name__} has no step {step}"
            FOLLOWERS[model._meta.label_lower, step].append(function)
        return function

    return register


def hears(event_type):
    """The function gets the world and the id of the event's row."""

    def register(function):
        FOLLOWERS[event_type].append(function)
        return function

    return register


def shown(kind):
    """The function gives the product's figures of this kind, as pairs of key and amount. Equal keys add up."""

    def register(function):
        SHOWN[kind] = function
        return function

    return register


def fen(amount):
    return int(amount * 100)


def yuan(amount):
    return Decimal(amount).scaleb(-2)


def thousandths(quantity):
    return int(quantity * 1000)


def measure(amount):
    return Decimal(amount).scaleb(-3)


def read(model, pk, *columns):
    """For what a row is about and what was decided, never for an amount that the product worked out."""
    return model._base_manager.values_list(*columns, flat=len(columns) == 1).get(pk=pk)
