"""Each command's declaration against commands.txt. test_guards.py shows that the runner obeys a declaration."""

import inspect
import re

import pytest

from apps.accounts.service.commands import grant_duty
from apps.core.commands import COMMANDS
from apps.core.records import Transition
from apps.core.records.transitions import Sources
from apps.core.scopes.duties import DUTIES
from tests.commands.table import COMMAND_TABLE
from tests.factories import BuyerFactory, staff, superuser
from tests.helpers import by, status_column
from tests.portal.merchants import colleague
from tests.roles import SELLERS, STAFF


def test_every_command_has_its_line_under_its_model():
    declared = {code: (model := each.target_model) and model._meta.label_lower for code, each in COMMANDS.items()}
    assert declared == {code: line.target for code, line in COMMAND_TABLE.items()}


def test_a_command_accepts_the_states_of_its_line_and_no_other():
    declared = {code: (set(command.states), bool(command.when)) for code, command in COMMANDS.items()}
    assert declared == {code: (line.states, line.has_condition) for code, line in COMMAND_TABLE.items()}


def test_the_states_are_those_of_the_model():
    for code, line in COMMAND_TABLE.items():
        if line.states:
            assert line.states <= set(dict(status_column(COMMANDS[code].target_model).flatchoices)), code


def makes_a_transition(command):
    """By its own text. One that only a function which it calls makes is not seen."""
    target = list(inspect.signature(command.function).parameters)[1]
    called = re.findall(rf"\b{target}\.(\w+)\(ctx\)", inspect.getsource(command.function))
    found = (getattr(command.target_model, name, None) for name in called)
    return any(isinstance(each, Transition) and each.field == "status" for each in found)


def test_a_command_that_makes_a_transition_takes_its_states_from_it():
    moving = [each for each in COMMANDS.values() if each.states and makes_a_transition(each)]
    assert len(moving) > 100
    assert [each.code for each in moving if not isinstance(each.states, Sources)] == []


def test_states_are_narrowed_only_to_those_that_the_transition_starts_from():
    sources = Transition(["draft", "rejected"], "pending").sources
    assert (sources.only("draft"), sources | ["draft", "pending"]) == (("draft",), ("draft", "rejected", "pending"))
    with pytest.raises(ValueError, match="does not start from pending"):
        sources.only("draft", "pending")


def on_duty(duty_code):
    user = BuyerFactory(kind="service")
    grant_duty(by(None), user, duty_code=duty_code)
    return user


@pytest.mark.django_db
def test_a_command_is_permitted_to_those_of_its_line_and_nobody_else():
    people = {
        **{role: staff(role, domains=[]) for role in STAFF},
        **{name: colleague(role=role) for name, role in SELLERS.items()},
        **{f"duty:{code}": on_duty(code) for code in DUTIES},
        "buyer": BuyerFactory(),
        "superuser": superuser(),
        "staff without a role": staff(),
    }
    disabled = {"disabled buyer": BuyerFactory(is_active=False)}
    disabled["disabled superuser"] = BuyerFactory(is_superuser=True, is_active=False)
    for duty in DUTIES:  # Or their duties are read again for each command.
        user = people[f"duty:{duty}"]
        user.has_perm = user.get_all_permissions().__contains__

    def intended(who):
        special = {"signed-in": set(people), "buyer": {"buyer"}, "jobs": set()}
        return special.get(" ".join(who), who | {"superuser"})

    permitted = {
        code: {name for name, user in (people | disabled).items() if command.permits(user)}
        for code, command in COMMANDS.items()
    }
    assert permitted == {code: intended(line.who) for code, line in COMMAND_TABLE.items()}
