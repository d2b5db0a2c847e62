"""A page that lists records, with a row of inputs for each."""

from copy import deepcopy
from typing import Any, ClassVar

from django import forms
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from apps.core.commands.forms import CommandForm
from apps.core.large_tables import search
from apps.core.scopes.domains import Domain
from apps.core.scopes.filter import scoped
from apps.core.types.ids import is_id

MAX_ROWS = 100


class TableForm(CommandForm):
    """An input is named `<column>_<record's id>`. The initial value `search` narrows the table."""

    columns: ClassVar[dict[str, forms.Field]]
    # A row counts when this column is filled in. All its columns are then required, and other rows are ignored.
    chosen_by: ClassVar[str]
    searched: ClassVar[tuple[str, ...]]
    search_error = ""

    def acceptable(self) -> QuerySet:
        raise NotImplementedError

    def offered(self, rows: QuerySet) -> QuerySet:
        """Those with goods to give. A chosen row that has run out stays, for the command to refuse or to replay."""
        raise NotImplementedError

    def prepare(self) -> None:
        prefix = f"{self.chosen_by}_"
        sent = (name.removeprefix(prefix) for name in self.data if name.startswith(prefix) and self.data[name])
        self.chosen_ids = {int(pk) for pk in sent if is_id(pk)}
        self.search = self.initial.get("search", "").replace("\0", "")[:100]
        rows = scoped(self.actor, self.acceptable(), Domain.CLOUD)
        try:
            found = list(search(self.offered(rows), self.searched, self.search)[: MAX_ROWS + 1])
        except forms.ValidationError as error:
            found, self.search_error = [], error.messages[0]
        self.has_more, self.records = len(found) > MAX_ROWS, found[:MAX_ROWS]
        self.records += rows.filter(pk__in=self.chosen_ids - {row.pk for row in self.records})
        for record in self.records:
            for name, column in self.columns.items():
                field = self.fields[f"{name}_{record.pk}"] = deepcopy(column)
                field.required = False
                field.widget.attrs.update({"aria-label": f"{field.label} · {record}", "data-column": name})

    def cells(self, record: Any) -> list[forms.BoundField]:
        return [self[f"{name}_{record.pk}"] for name in self.columns]

    def rows(self) -> list[tuple[Any, list[forms.BoundField]]]:
        return [(record, self.cells(record)) for record in self.records]

    def shared(self) -> list[forms.BoundField]:
        return [self[name] for name in self.base_fields]

    def clean(self) -> None:
        if not self.chosen_ids:
            raise forms.ValidationError(_("Fill in from 1 to %(limit)s rows.") % {"limit": MAX_ROWS})
        if self.chosen_ids - {record.pk for record in self.records}:
            raise forms.ValidationError(_("Some of the chosen goods can no longer be used here. Check the rest."))
        for record, cells in self.rows():
            for cell in cells:
                if record.pk not in self.chosen_ids:
                    self.errors.pop(cell.name, None)
                elif not cell.errors and self.cleaned_data[cell.name] in (None, False):
                    self.add_error(cell.name, cell.field.error_messages["required"])

    def shared_inputs(self) -> dict[str, Any]:
        return {name: self.cleaned_data[name] for name in self.base_fields}

    def chosen_rows(self) -> list[tuple[Any, dict[str, Any]]]:
        """By id, so that a repeated request is the same request."""
        chosen = sorted((record for record in self.records if record.pk in self.chosen_ids), key=lambda row: row.pk)
        return [(row, {name: self.cleaned_data[f"{name}_{row.pk}"] for name in self.columns}) for row in chosen]
