from django import forms
from unfold.widgets import UnfoldAdminFileFieldWidget

from apps.attachments.evidence.forms import FilesOrIds
from apps.core.commands import COMMANDS
from apps.core.spreadsheets.forms import spreadsheet_field


def test_every_file_box_has_the_text_box_that_the_themes_script_writes_to():
    """Beside a bare file input, the script throws an error or writes the file's name into another field."""
    fields = [spreadsheet_field(""), *(field for each in COMMANDS.values() for field in each.form.base_fields.values())]
    kinds = {type(field.widget) for field in fields if isinstance(field.widget, forms.FileInput)}
    assert kinds == {UnfoldAdminFileFieldWidget, FilesOrIds}
