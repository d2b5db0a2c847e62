from datetime import timedelta

import pytest

from apps.catalog.models import AgricultureProfile
from apps.core import clock
from apps.core.models import OutboxEvent
from apps.core.records.base import ImmutableError
from apps.farm.production.commands import withdraw_record
from apps.notifications.models import NotificationLog
from apps.trace import commands
from apps.trace.models import Archive, ArchiveMaterial, ArchiveVersion
from tests.factories import FarmFactory, ProductFactory, staff, superuser
from tests.farm.production import office, record, running_batch
from tests.helpers import (
    Api,
    Corruption,
    assert_consistent,
    assert_named,
    by,
    corrupt,
    fresh,
    race,
    record_url,
    refused,
    run_jobs,
    signed_in,
    submit,
)
from tests.trace.archives import approved, drafted, farm_product, opened, published, with_paper

pytestmark = pytest.mark.django_db


def statuses(archive):
    return list(archive.versions.order_by("version_no").values_list("version_no", "status"))


def told(code):
    return NotificationLog.objects.filter(template_code=code).exists()


def test_staff_take_an_archive_from_its_batch_to_its_labels(settings):
    settings.PUBLIC_URL = "https://farm.example"
    archive = opened()
    paper = with_paper(archive)
    operator, reviewer = signed_in(staff("operator")), signed_in(staff("reviewer"))
    labels = record_url(archive) + "labels/"
    assert operator.get(labels).status_code == 400
    assert operator.get(f"{record_url(archive)}do/TRACE_VERSION_DRAFT/").status_code == 200
    submit(operator, commands.draft_version, archive, title="Tomatoes")
    version = archive.versions.get()
    submit(operator, commands.submit_version, version)
    assert submit(operator, commands.approve_version, version).status_code == 403
    assert "Watered well" in reviewer.get(record_url(version)).text
    assert record_url(paper) + "file/" in reviewer.get(record_url(version) + "preview/").text
    assert reviewer.get(record_url(paper) + "file/").status_code == 200
    submit(reviewer, commands.approve_version, version)
    assert operator.get(archive.public_path).status_code == 404
    submit(operator, commands.publish_version, version)

    assert fresh(archive).current_published_version == fresh(paper).first_version == version
    assert OutboxEvent.objects.filter(event_type="trace_version.published", aggregate_id=version.pk).count() == 1
    sheets = operator.get(labels, {"sheets": 2})
    assert sheets.text.count("<section>") == 48
    assert sheets.context["url"] == f"https://farm.example/t/{archive.public_code}"
    assert "1 to 20" in operator.get(labels, {"sheets": 21}).text
    assert signed_in(staff("operator", root=FarmFactory())).get(labels).status_code == 404
    assert_consistent()


def test_every_change_is_a_new_version_and_no_number_is_used_again():
    archive = published()
    first = archive.current_published_version
    with pytest.raises(ImmutableError):
        ArchiveVersion.objects.update(public_snapshot={})
    stale = approved(archive)
    published(archive, title="Better")
    with refused("ILLEGAL_STATE"):
        commands.publish_version(office(), stale)
    commands.withdraw_archive(office(), archive, reason="Wrong")
    published(archive)
    assert statuses(archive) == [(1, "closed"), (2, "void"), (3, "withdrawn"), (4, "published")]
    assert fresh(first).public_snapshot == first.public_snapshot


def test_it_needs_a_published_record_and_a_batch_has_one_archive():
    batch = running_batch()
    record(batch)
    archive = commands.open_for_production(office(), batch)
    with refused("NO_PUBLISHED_RECORDS"):
        drafted(archive)
    with refused("ILLEGAL_STATE"):
        commands.open_for_production(office(), batch)


def test_what_lapsed_after_the_review_stops_the_publication_whole(time):
    archive = published()
    with_paper(archive, days=1)
    version = approved(archive)
    time.skip(days=2)
    with refused("MATERIAL_EXPIRED"):
        commands.publish_version(office(), version)
    version = approved(archive)
    withdraw_record(office(), archive.production_batch.events.get(), reason="Wrong plot")
    with refused("RECORD_TAKEN_BACK"):
        commands.publish_version(office(), version)
    assert fresh(archive).current_published_version.version_no == 1
    run_jobs()
    assert told("trace_archive.record_withdrawn")


def test_a_rejection_reaches_its_author():
    version = commands.submit_version(office(), drafted(opened()))
    commands.reject_version(by(staff("reviewer")), version, reason="Not organic")
    run_jobs()
    assert NotificationLog.objects.get(template_code="trace_version.rejected").receiver == superuser()


def test_materials_are_checked_and_expire(time):
    archive = opened()
    paper = with_paper(archive, days=10)
    with refused("DUPLICATE_MATERIAL"):
        with_paper(archive, expire_at=paper.expire_at)
    with refused("MATERIAL_EXPIRED"):
        with_paper(archive, days=0)
    with_paper(archive, material_no="Later", effective_at=clock.now() + timedelta(days=50))
    assert [shown["material_no"] for shown in drafted(archive).public_snapshot["materials"]] == ["R-1"]
    run_jobs()
    time.advance(days=10)
    assert fresh(paper).status == "expired"
    assert told("trace_material.expiring")


def test_a_products_profile_follows_the_published_version():
    archive = opened()
    first, second = (farm_product(archive.production_batch.farm) for _product in range(2))
    with refused("INVALID_INPUT"):
        drafted(archive, product=ProductFactory())

    def replies():
        return [Api().get(f"products/{product.pk}/trace").status_code for product in (first, second)]

    published(archive, product=first)
    assert replies() == [200, 404]
    published(archive, product=second)
    assert replies() == [404, 200]
    commands.withdraw_archive(office(), archive, reason="Wrong")
    assert replies() == [404, 404]


@pytest.mark.parametrize(
    "corruption",
    [
        Corruption("archives_point_to_their_published_version", ArchiveVersion, {"status": "closed"}, "archive"),
        Corruption("trace_versions_match_their_hash_and_sources", ArchiveVersion, {"public_snapshot": {"title": "X"}}),
        Corruption("trace_materials_match_their_files", ArchiveMaterial, {"content_hash": "0"}),
        Corruption(
            "profiles_point_to_a_published_archive_of_their_product",
            AgricultureProfile,
            {"current_trace_archive_id": 0},
        ),
    ],
    ids=str,
)
def test_verify_names_a_corrupted_row(corruption):
    archive = opened()
    with_paper(archive)
    published(archive, product=farm_product(archive.production_batch.farm))
    assert_named(corruption)


def test_an_altered_version_is_not_published():
    version = approved(opened())
    corrupt(version, public_snapshot={**version.public_snapshot, "title": "Organic"})
    with refused("SNAPSHOT_ALTERED"):
        commands.publish_version(office(), version)


@pytest.mark.mariadb
@pytest.mark.django_db(transaction=True)
def test_rival_publications_and_drafts_leave_one_current_version():
    archive = published()
    version, ctx = approved(archive), office()
    results = race([lambda: commands.publish_version(ctx, version)] * 2 + [lambda: drafted(archive)])
    assert results.count("ILLEGAL_STATE") in (1, 2)
    assert archive.versions.get(status="published") == Archive.objects.get().current_published_version
    assert_consistent()
