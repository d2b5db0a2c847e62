import pytest
from django.contrib import admin

from apps.accounts.models import User
from apps.core.commands import BUYER, COMMANDS, SIGNED_IN, SYSTEM
from apps.core.records import Versioned
from tests.factories import BuyerFactory, staff, superuser
from tests.support import by, record_url, refused, signed_in, statements, submit

ALL = list(COMMANDS.values())
IN_ADMIN = [command for command in ALL if command.in_admin and command.perm not in (BUYER, SIGNED_IN, SYSTEM)]
ON_A_ROW = [command for command in ALL if command.target_model and command.perm not in (SIGNED_IN, SYSTEM)]
# A saga checks its own version and state, and a precheck needs real input.
GUARDED = [command for command in ALL if command.target_model and not (command.saga or command.precheck)]


def each(commands):
    return pytest.mark.parametrize("command", commands, ids=lambda command: command.code)


def any_row(command):
    return command.target_model and command.target_model._default_manager.earliest("pk")


def holder_of(command):
    """Someone with the command's permission, but without any scope."""
    if command.perm == BUYER:
        return BuyerFactory()
    user = staff(domains=[])
    app_label, codename = command.perm.split(".")
    user.user_permissions.set(user.user_permissions.model.objects.filter(content_type__app_label=app_label))
    assert user.has_perm(command.perm), f"there is no permission {codename}"
    return user


@each(ALL)
def test_it_is_refused_without_its_permission(command):
    outsiders = [BuyerFactory(is_active=False), BuyerFactory(is_superuser=True, is_active=False)]
    if command.perm != SIGNED_IN:
        outsiders += [staff(), superuser() if command.perm in (BUYER, SYSTEM) else BuyerFactory()]
    if command.perm == SYSTEM:
        outsiders.append(BuyerFactory())
    for user in outsiders:
        with refused("PERMISSION_DENIED"):
            command.run(by(user), any_row(command), {})


@each(ON_A_ROW)
def test_a_target_outside_the_scope_does_not_exist(command):
    with refused("NOT_FOUND"):
        command.run(by(holder_of(command)), any_row(command), {})


@each([command for command in GUARDED if issubclass(command.target_model, Versioned)])
def test_a_stale_version_is_refused(command):
    row = any_row(command)
    with refused("VERSION_CONFLICT"):
        command.run(by(None, expected_version=row.version + 1), row, {})


@each([command for command in GUARDED if command.states])
def test_an_illegal_state_is_refused(command):
    row, model = any_row(command), command.target_model
    column = next(field for field in model._meta.fields if field.name in ("status", "ledger_status"))
    others = [code for code, _label in column.flatchoices if code not in command.states]
    if existing := model._default_manager.filter(**{f"{column.name}__in": others}).first():
        row = existing
    else:
        model._base_manager.filter(pk=row.pk).update(**{column.name: others[0]})
    with refused("ILLEGAL_STATE"):
        command.run(by(None), row, {})


def test_a_repeated_request_is_replayed_and_a_changed_one_conflicts(repeats):
    keyed = {code: repeat for code, repeat in repeats.items() if repeat}
    assert len(keyed) > 25
    outcomes = {code: (r.same_result, r.writes, r.changed_payload) for code, r in keyed.items()}
    assert outcomes == dict.fromkeys(keyed, (True, [], "IDEMPOTENCY_CONFLICT"))


@each(IN_ADMIN)
def test_the_admin_dialog_checks_permission_and_scope(command):
    row = any_row(command)
    if not hasattr(command.model, "_meta"):
        assert command.saga or not row, "a command without a page must be run by a view of its own"
        return
    assert submit(signed_in(staff()), command, row).status_code == 403
    if row:
        assert submit(signed_in(holder_of(command)), command, row).status_code in (403, 404)


@each([command for command in IN_ADMIN if command.target_model])
def test_opening_its_dialog_changes_nothing(command):
    client = signed_in(User.objects.get(username="admin"))
    rows = admin.site.get_model_admin(command.model).get_queryset(client.get("/healthz").wsgi_request).order_by("-pk")
    row = next((row for row in rows if command.applies_to(row)), rows[0])
    with statements() as seen:
        page = client.get(f"{record_url(row)}do/{command.code}/")
    assert page.status_code == (200 if command.applies_to(row) else 302)
    assert [sql for sql in seen if not sql.startswith("SELECT")] == []
