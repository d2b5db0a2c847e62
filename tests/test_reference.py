"""docs/reference is made from the code, and says what a reader comes to it for."""

from fnmatch import fnmatch

import pytest

from apps.core.background.outbox import consumed_events
from docs.generate_reference.events import emitters
from docs.generate_reference.pages import FOLDER, pages


@pytest.fixture(scope="module")
def made():
    return pages()


def line(page, start):
    return next(line for line in page.splitlines() if line.startswith(f"| `{start}"))


def test_it_is_up_to_date(made):
    kept = {file.name: file.read_text(encoding="utf-8") for file in FOLDER.glob("*.md")}
    stale = sorted(name for name in {*made, *kept} if made.get(name) != kept.get(name))
    assert not stale, f"Run `make reference`: {stale}"


def test_it_leads_from_a_route_to_a_command_a_state_and_a_consumer(made):
    assert "apps/orders/commands/delivery.py" in line(made["routes.md"], "/api/v1/orders/{id}/receive`")
    assert "`shipped`" in line(made["commands.md"], "ORDER_RECEIVE`")
    assert "    pending_review --> succeeded: approve" in made["support.md"]
    started = line(made["events.md"], "batch.started`")
    assert "apps/cloud/purchases/commands/consigning.py" in started
    assert "apps/cloud/resale/jobs.py" in started


def test_something_emits_every_event_that_has_a_consumer():
    emitted = emitters()
    assert [event for event in consumed_events() if not any(fnmatch(event, name) for name in emitted)] == []
