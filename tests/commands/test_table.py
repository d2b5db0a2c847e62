"""Each command's declaration against commands.txt. test_guards.py shows that the runner obeys a declaration."""

import pytest

from apps.accounts.service.commands import grant_duty
from apps.core.commands import COMMANDS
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
