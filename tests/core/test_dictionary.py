import pytest
from django.core.exceptions import ValidationError
from django.utils import translation

from apps.core.dictionary.groups import TermInput, install_terms
from apps.core.models import AuditLog, Term
from apps.farm.production.terms import WORK_TYPES
from tests.factories import staff
from tests.helpers import record_url, signed_in

pytestmark = pytest.mark.django_db
ADD = "/admin/core/term/add/"
GRAFTING = {"group": "work_type", "code": "grafting", "name": "嫁接", "position": 5, "is_active": "on"}


def test_a_new_install_has_the_usual_words_in_both_languages():
    assert str(WORK_TYPES["sowing"]) == "Sowing"
    with translation.override("zh-hans"):
        assert str(WORK_TYPES["sowing"]) == "播种"


def test_staff_add_a_word_and_retire_it_with_an_audit_trail():
    client, choice = signed_in(staff("operator")), TermInput(WORK_TYPES)
    assert client.post(ADD, GRAFTING).status_code == 302
    term = choice.clean("grafting")
    assert WORK_TYPES.offered()[0] == term
    client.post(record_url(term) + "change/", {"name": "嫁接", "position": 5, "code": "changed"})
    with pytest.raises(ValidationError, match="no longer"):
        choice.clean("grafting")
    edits = AuditLog.objects.filter(target_type="core.term", target_id=term.pk).order_by("pk")
    assert [(edit.action_code, edit.before_snapshot) for edit in edits] == [
        ("MASTER_ADD", {}),
        ("MASTER_EDIT", {"is_active": True}),
    ]


@pytest.mark.parametrize("change", [{"code": "sowing"}, {"code": "Two Words"}, {"name": "播种"}], ids=str)
def test_a_bad_or_repeated_word_is_refused(change):
    assert signed_in(staff("operator")).post(ADD, {**GRAFTING, **change}).context["errors"]


def test_renaming_to_a_taken_name_is_refused():
    url = record_url(WORK_TYPES["watering"]) + "change/"
    assert "already has that name" in signed_in(staff("operator")).post(url, {"name": "播种", "position": 1}).text


def test_a_word_of_another_list_is_not_offered():
    with pytest.raises(ValidationError):
        TermInput(WORK_TYPES).clean("flowering")


def test_an_upgrade_leaves_edited_words_alone():
    Term.objects.filter(code="sowing").update(name="下种", is_active=False)
    install_terms()
    assert list(Term.objects.filter(code="sowing").values_list("name", "is_active")) == [("下种", False)]
