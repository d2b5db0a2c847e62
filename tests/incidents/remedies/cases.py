"""From an incident to an offer that waits for its buyer, through the real commands."""

from decimal import Decimal

from apps.core.commands import transact
from apps.core.freezes import Freeze
from apps.farm.adoption.commands.livestock import mark_dead
from apps.incidents import closing
from apps.incidents.lifecycle import open_incident
from apps.incidents.plans import commands
from tests.cloud.cycle import balance
from tests.factories import superuser
from tests.farm import rights
from tests.farm.harvest import season
from tests.helpers import Api, assert_consistent, by, fresh, run_jobs


def maker():
    return by(superuser())


def reviewer():
    return by(superuser("second"))


def incident_on(row, event_type="quality", **more):
    """With all that it can freeze frozen."""
    facts = {"event_type": event_type, "reason": "Hail", "freeze_flags": Freeze.Flag.values, "confirmed": True}
    return transact(maker(), lambda ctx: open_incident(ctx, fresh(row), **facts | more))


def drafted(incident, kind, about=None, **terms):
    plan = commands.draft_plan(maker(), incident, explanation="We are sorry.")
    impact = about and incident.impacts.get(target_type=about._meta.label_lower, target_id=about.pk)
    commands.ADD[kind](maker(), plan, impact=impact, **terms)
    return fresh(plan)


def approved(plan, **options):
    commands.submit_plan(maker(), plan, **options)
    commands.approve_plan(reviewer(), plan)
    return list(plan.remedies.order_by("pk"))


def offered(incident, kind, about=None, **terms):
    (remedy,) = approved(drafted(incident, kind, about, **terms))
    return remedy


def answer(remedy, action="accept", **body):
    reply = Api(remedy.user).post(f"remedies/{remedy.pk}/{action}", body)
    assert reply.status_code == 200, reply.json()
    return reply.json()


def gain(remedy, action="accept"):
    """What the buyer's balance gains from this answer."""
    before = balance(remedy.user)
    answer(remedy, action)
    run_jobs()
    return balance(remedy.user) - before


def assert_settled(remedy):
    incident = fresh(remedy.incident)
    assert list(remedy.steps.exclude(status="succeeded").values_list("error_message", flat=True)) == []
    assert (fresh(remedy).status, incident.status, closing.blockers(incident)) == ("completed", "resolved", [])
    assert_consistent()


def dead_sheep(**terms):
    """Its incident, its adopter's order and a healthy sheep. The order cost 1000.00, 400.00 of it for 100 days."""
    sheep = rights.animal()
    spare = rights.animal(sheep.enclosure)
    right = rights.allocated_right(rights.adoption_plan(sheep, **terms), sheep)
    incident = incident_on(sheep, "death")
    transact(maker(), lambda ctx: mark_dead(ctx, ctx.lock_row(type(sheep), sheep.pk)))
    return incident, right, spare


def failed_crop(*promised, spare="100", **terms):
    """Its incident, its tenants, and output of another plot. Each paid 600.00 for the deliveries."""
    source, tenants = season.garden(*promised, **terms)
    elsewhere = season.started(season.production.plan_planting, plot=rights.plot(), crop=rights.crop())
    return incident_on(source, "crop_failure"), tenants, season.passed(elsewhere, Decimal(spare))
