"""The dialog of a command that imports a file."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from unfold.widgets import UnfoldAdminFileFieldWidget

from apps.core.commands.forms import CommandForm
from apps.core.errors import BusinessError

PREVIEW_ROWS = 20


def spreadsheet_field(help_text: Any, **options: Any) -> forms.FileField:
    widget = UnfoldAdminFileFieldWidget({"accept": ".csv,.xlsx,.txt,.tsv"})
    return forms.FileField(label=_("CSV or xlsx file"), help_text=help_text, widget=widget, **options)


class PreviewedForm(CommandForm):
    """Shows what it would do before it is done. Subclasses build the command's inputs and the preview."""

    page = "core/preview.html"
    preview: dict[str, Any] | None = None

    def read(self) -> dict[str, Any]:
        raise NotImplementedError

    def describe(self) -> dict[str, Any]:
        """A `summary`, and `headers` and `rows` for a table."""
        raise NotImplementedError

    def clean(self) -> None:
        try:
            if not self.errors:
                self.read_inputs = self.read()
                self.preview = self.describe() if "preview" in self.data else None
        except BusinessError as error:
            raise forms.ValidationError(error.message) from None

    def is_valid(self) -> bool:
        return super().is_valid() and self.preview is None

    def inputs(self) -> dict[str, Any]:
        return self.read_inputs
