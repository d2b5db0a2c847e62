from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission

from apps.accounts import commands
from apps.accounts.models import Role, User
from apps.accounts.scope_editor import WantedScope, set_version
from apps.core import clock
from apps.core.models import AuditLog
from tests.factories import BuyerFactory, FarmFactory, staff, superuser
from tests.helpers import assert_consistent, by, race, record_url, refused, signed_in, submit

pytestmark = pytest.mark.django_db


def save(actor, user, *scopes, seen=None):
    seen = set_version(user) if seen is None else seen
    return commands.save_scope_set(by(actor), user, scopes=scopes, seen_set_version=seen, reason="New post")


def held(user):
    return set(user.scopes.filter(status="enabled").values_list("domain_code", "scope_type"))


def test_the_editor_keeps_revokes_and_adds_under_one_new_version():
    farm, user, client = FarmFactory(), staff("operator", domains=["shop", "cloud"]), signed_in(superuser())
    shop = user.scopes.get(domain_code="shop")
    form = client.get(f"{record_url(user)}do/SCOPE_SAVE_SET/").context["form"]
    start = f"valid_from_{shop.pk}"
    typed = {f"keep_{shop.pk}": "on", start: form[start].field.widget.format_value(form[start].value())}
    typed |= {"seen_set_version": 2, "domains": ["agriculture"], "reason": "New post"}
    assert "or a kind of object" in submit(client, commands.save_scope_set, user, **typed).text
    typed |= {"scope_type": "farm", "on_farm": farm.pk}
    assert "needs a business domain" in submit(client, commands.save_scope_set, user, **typed | {"domains": []}).text
    assert submit(client, commands.save_scope_set, user, **typed).status_code == 302
    assert held(user) == {("shop", "all"), ("agriculture", "farm")}
    assert set(user.scopes.values_list("scope_set_version", flat=True)) == {3}
    assert user.scopes.get(domain_code="shop").valid_from == shop.valid_from
    assert "Someone changed" in submit(client, commands.save_scope_set, user, **typed).text
    assert_consistent()


def test_a_single_grant_or_revocation_also_makes_an_open_editor_stale():
    user = staff(domains=[])
    scope = commands.grant_scope(by(superuser()), user, domain="shop")
    with refused("VERSION_CONFLICT"):
        save(superuser(), user, seen=0)
    commands.revoke_scope(by(superuser()), scope, reason="Moved")
    with refused("VERSION_CONFLICT"):
        save(superuser(), user, WantedScope("shop"), seen=1)
    assert held(user) == set()


def test_a_platform_wide_scope_may_be_kept_but_not_given_or_extended_without_its_permission():
    granter, user, farm = staff(), staff(domains=[]), FarmFactory()
    granter.user_permissions.set(Permission.objects.filter(codename="grant_scope"))
    scope = commands.grant_scope(by(superuser()), user, domain="shop", valid_to=clock.now() + timedelta(days=1))
    kept = WantedScope("shop", None, scope.valid_from, scope.valid_to)
    for wanted in (WantedScope("shop", None, scope.valid_from), WantedScope("finance")):
        with refused("PERMISSION_DENIED"):
            save(granter, user, wanted)
    with refused("INVALID_INPUT"):
        save(granter, user, kept, WantedScope("cloud", farm), WantedScope("cloud", farm))
    save(granter, user, kept, WantedScope("cloud", farm))
    assert held(user) == {("shop", "all"), ("cloud", "farm")}


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_of_two_first_grants_one_is_refused():
    user, admins = staff(domains=[]), {"shop": superuser(), "cloud": superuser("second")}
    results = race([lambda d=domain: save(admins[d], user, WantedScope(d), seen=0) for domain in admins])
    assert results.count("VERSION_CONFLICT") == 1
    assert (len(held(user)), set_version(user)) == (1, 1)
    assert_consistent()


def test_what_a_person_can_see_follows_their_roles_and_current_scopes():
    farm, user, client = FarmFactory(), staff("operator", domains=[]), signed_in(superuser())
    tomorrow = clock.now() + timedelta(days=1)
    save(superuser(), user, WantedScope("agriculture", farm), WantedScope("shop", valid_from=tomorrow))
    page = client.get(f"{record_url(user)}access/")
    extents = {str(name): extent for extent, names in page.context["lists"] for name in names}
    assert extents["Farms"] == f"Only those of {farm}"
    assert extents["Orders"].startswith("None")
    assert "Wallets" not in extents
    assert "Not valid yet" in page.text
    assert "Permissions · Operator" in page.text
    assert signed_in(staff("support")).get(f"{record_url(user)}access/").status_code == 403

    worker = BuyerFactory(kind=User.Kind.SERVICE)
    commands.grant_duty(by(superuser()), worker, duty_code="farming", root=farm)
    page = client.get(f"{record_url(worker)}access/")
    assert "Permissions · Crop work" in page.text
    assert "Farms" in dict(page.context["lists"])[f"Only those of {farm}"]


def test_the_audit_viewer_words_before_and_after_and_filters():
    user, client = staff("operator"), signed_in(superuser())
    commands.edit_staff(by(superuser()), user, name="", phone="", roles=Role.objects.filter(name="finance"))
    commands.disable_account(by(superuser()), user, reason="Left")
    roles, _edit, disabling = AuditLog.objects.filter(target_type="accounts.user", target_id=user.pk).order_by("pk")
    assert client.get(record_url(roles)).context["changes"] == [("Roles", "Operator", "Finance clerk")]
    assert client.get(record_url(disabling)).context["changes"] == [("Active", "Yes", "No")]
    on_the_account = client.get(record_url(user)).context["audit_url"]
    assert client.get(on_the_account).context["cl"].result_count == 3
    assert list(client.get(f"{on_the_account}&action_code=ACCOUNT_DISABLE").context["cl"].result_list) == [disabling]
    assert "Finance clerk" in client.get(record_url(Role.objects.get(name="finance"))).text
