from datetime import timedelta

from django.contrib.auth.models import Permission

from apps.accounts.service import commands
from apps.core import clock
from apps.core.scopes.duties import DUTIES
from apps.core.scopes.filter import scoped
from apps.overseas.resources.models import OverseasWarehouse
from tests.factories import BuyerFactory, FarmFactory, superuser
from tests.helpers import assert_consistent, by, fresh, refused, signed_in, submit
from tests.overseas.site import Site

MOVE = "inventory.move_by_pda"


def test_duties_name_only_permissions_that_exist(db):
    known = {".".join(names) for names in Permission.objects.values_list("content_type__app_label", "codename")}
    assert {perm for duty in DUTIES.values() for perm in duty.permissions} <= known


def test_a_duty_holds_within_its_window_and_warehouse(site, time):
    user, abroad, now = BuyerFactory(kind="service"), Site(code="HAM1").warehouse, clock.now()
    window = {"valid_from": now + timedelta(hours=1), "valid_to": now + timedelta(hours=3)}
    commands.grant_duty(by(None), user, duty_code="warehouse", root=site.warehouse, **window)
    for holds in (False, True, False):
        assert (user.has_perm(MOVE), user.has_perm(MOVE, site.warehouse), user.has_perm(MOVE, abroad)) == (
            holds,
            holds,
            False,
        )
        assert scoped(user, OverseasWarehouse.objects.all()).count() == holds
        time.skip(hours=2)


def test_giving_a_duty_again_renews_its_row_and_each_change_counts(site):
    duty = commands.revoke_duty(by(None), site.worker.duties.get(), reason="Moved")
    submit(
        signed_in(superuser()),
        commands.grant_duty,
        site.worker,
        duty_code="warehouse",
        scope_type="overseas_warehouse",
        on_overseas_warehouse=site.warehouse.pk,
    )
    assert (site.worker.duties.get(), fresh(duty).status, fresh(duty).revoke_reason) == (duty, "enabled", "")
    assert fresh(site.worker).service_profile.scope_version == 3
    assert_consistent()


def test_what_makes_no_sense_is_refused(site):
    with refused("INVALID_INPUT"):
        commands.grant_duty(by(None), site.worker, duty_code="warehouse", root=FarmFactory())
    with refused("ILLEGAL_STATE"):
        commands.grant_duty(by(None), site.boss, duty_code="warehouse", root=site.warehouse)
    closed = {"farm_enabled": False, "mobile_enabled": True, "default_workspace": "farm_desk"}
    with refused("INVALID_INPUT"):
        commands.choose_workspaces(by(None), site.worker.service_profile, **closed)
