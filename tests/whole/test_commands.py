"""What depends on a command's model, on the demo's rows. tests/commands has the guards and declarations."""

import pytest
from django.contrib import admin
from django.contrib.auth.models import Permission

from apps.accounts.models import User
from apps.core.commands import BUYER, COMMANDS, SIGNED_IN, SYSTEM
from apps.core.records import Versioned
from tests.commands.table import COMMAND_TABLE
from tests.factories import BuyerFactory, staff
from tests.helpers import by, record_url, refused, signed_in, statements, status_column, submit
from tests.sweeps import one_of_each

ALL = list(COMMANDS.values())
IN_ADMIN = [command for command in ALL if command.in_admin and command.perm not in (BUYER, SIGNED_IN, SYSTEM)]
ON_A_ROW = [command for command in ALL if command.target_model and command.perm not in (SIGNED_IN, SYSTEM)]
# A saga checks its own version and state, and a precheck needs real input.
GUARDED = [command for command in ALL if command.target_model and not (command.saga or command.precheck)]


def each(commands, kind):
    return pytest.mark.parametrize("command", one_of_each(commands, kind), ids=lambda command: command.code)


def way_to_the_row(command):
    return command.target_model, command.perm == BUYER, command.domain, command.parents, command.lock_first


def any_row(command):
    return command.target_model and command.target_model._default_manager.earliest("pk")


def without_a_scope(command):
    if command.perm == BUYER:
        return BuyerFactory()
    user = staff(domains=[])
    user.user_permissions.set(Permission.objects.all())
    return user


@each(ON_A_ROW, way_to_the_row)
def test_a_target_outside_the_scope_does_not_exist(command):
    with refused("NOT_FOUND"):
        command.run(by(without_a_scope(command)), any_row(command), {})


@each([command for command in GUARDED if issubclass(command.target_model, Versioned)], way_to_the_row)
def test_a_stale_version_is_refused(command):
    row = any_row(command)
    with refused("VERSION_CONFLICT"):
        command.run(by(None, expected_version=row.version + 1), row, {})


@each([command for command in GUARDED if COMMAND_TABLE[command.code].states], lambda command: command.target_model)
def test_a_state_that_the_table_leaves_out_is_refused(command):
    rows, column = command.target_model._base_manager, status_column(command.target_model)
    others = set(dict(column.flatchoices)) - COMMAND_TABLE[command.code].states
    found = [row for state in others if (row := rows.filter(**{column.name: state}).first())]
    if not found:
        found = [any_row(command)]
        rows.filter(pk=found[0].pk).update(**{column.name: min(others)})
    for row in found:
        with refused("ILLEGAL_STATE"):
            command.run(by(None), row, {})


def test_a_repeated_request_is_replayed_and_a_changed_one_conflicts(repeats):
    keyed = {code: repeat for code, repeat in repeats.items() if repeat}
    assert len(keyed) > 25
    outcomes = {code: (r.same_result, r.writes, r.changed_payload) for code, r in keyed.items()}
    assert outcomes == dict.fromkeys(keyed, (True, [], "IDEMPOTENCY_CONFLICT"))


@each([command for command in IN_ADMIN if hasattr(command.model, "_meta")], lambda one: (one.model, one.target_model))
def test_its_dialog_is_forbidden_without_the_permission_and_not_there_without_a_scope(command):
    row = any_row(command)
    assert submit(signed_in(staff()), command, row).status_code == 403
    if row:
        assert submit(signed_in(without_a_scope(command)), command, row).status_code == 404


@each([command for command in IN_ADMIN if command.target_model], lambda command: command.model._meta.app_label)
def test_opening_its_dialog_changes_nothing(command):
    """test_wording.py asks the same of every dialog that the demo's latest rows offer."""
    client = signed_in(User.objects.get(username="admin"))
    rows = admin.site.get_model_admin(command.model).get_queryset(client.get("/healthz").wsgi_request).order_by("-pk")
    row = next((row for row in rows if command.applies_to(row)), rows[0])
    with statements() as seen:
        page = client.get(f"{record_url(row)}do/{command.code}/")
    assert page.status_code == (200 if command.applies_to(row) else 302)
    assert [sql for sql in seen if not sql.startswith("SELECT")] == []
