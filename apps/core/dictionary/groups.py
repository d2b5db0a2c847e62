"""Lists of words that staff may edit. An app declares a group, and takes its column and its input from it."""

from dataclasses import dataclass
from typing import Any

from django import forms
from django.conf import settings
from django.db import connection, models
from django.db.models import QuerySet
from django.utils import translation
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from apps.core.dictionary.models import GROUPS, Term


@dataclass
class TermGroup:
    code: str
    label: StrOrPromise
    # What a new install starts with. Codes are unique across all groups.
    defaults: dict[str, StrOrPromise]

    def __post_init__(self) -> None:
        assert not any(self.defaults.keys() & group.defaults.keys() for group in GROUPS.values())
        GROUPS.add(self.code, self)

    def offered(self) -> QuerySet[Term]:
        return Term.objects.filter(group=self.code, is_active=True).order_by("position", "pk")

    def __getitem__(self, code: str) -> Term:
        return Term.objects.get(group=self.code, code=code)


def term_column(label: StrOrPromise, db_column: str, **options: Any) -> Any:
    """A foreign key that stores the term's code, so `row.kind_id` is the code and `row.kind` has the name."""
    return models.ForeignKey(
        Term, models.PROTECT, to_field="code", db_column=db_column, related_name="+", verbose_name=label, **options
    )


class TermInput(forms.Field):
    """Takes a code of `group`, and cleans to its `Term`."""

    def __init__(self, group: TermGroup, **options: Any) -> None:
        self.group = group
        super().__init__(widget=forms.Select(choices=self._choices), **{"label": group.label, **options})  # type: ignore[arg-type]

    def _choices(self) -> list[tuple[str, str]]:
        return [("", "---------"), *((term.code, str(term)) for term in self.group.offered())]

    def prepare_value(self, value: Any) -> Any:
        return getattr(value, "code", value)

    def to_python(self, value: Any) -> Term | None:
        term = next((term for term in self.group.offered() if term.code == value), None)
        if value and term is None:
            raise forms.ValidationError(_("This choice is not offered, or no longer. Choose another."))
        return term


def install_terms(plan: Any = None, **kwargs: Any) -> None:
    """An upgrade brings its new words, and leaves edited ones alone."""
    migrated = Term._meta.db_table in connection.introspection.table_names()
    if not migrated or any(backwards for _migration, backwards in plan or ()):
        return
    terms = []
    for group in GROUPS.values():
        for position, (code, label) in enumerate(group.defaults.items(), 1):
            with translation.override(settings.LANGUAGE_CODE):
                term = Term(group=group.code, code=code, name=str(label), position=position * 10)
            with translation.override("en"):
                term.english_name = str(label)
            terms.append(term)
    Term.objects.bulk_create(terms, ignore_conflicts=True)
