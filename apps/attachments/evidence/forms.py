from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.core.files import File
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext_lazy as _

from apps.attachments.evidence.binding import MAX_PER_RECORD, Proof
from apps.attachments.evidence.reading import read_evidence


class FilesOrIds(forms.FileInput):
    allow_multiple_selected = True

    def render(self, *args: Any, **kwargs: Any) -> SafeString:
        """The theme's script writes the chosen file's name into the first text box three levels above the input."""
        frame = '<div><input type="text" hidden><div><div>{}</div></div></div>'
        return format_html(frame, super().render(*args, **kwargs))

    def value_from_datadict(self, data: Any, files: Any, name: str) -> Any:
        return files.getlist(name) if name in files else data.get(name)


class EvidenceInput(forms.Field):
    """For `bind_evidence`. An admin dialog posts files; the API sends the ids of earlier uploads."""

    takes_ids = True
    max_items = MAX_PER_RECORD

    def __init__(self, **options: Any) -> None:
        usual = {
            "label": _("Photos and videos"),
            "help_text": _("Up to 9, and 30 MB in one dialog. JPEG, PNG or WebP up to 10 MB each; MP4 or MOV."),
            "required": False,
        }
        accept = "image/jpeg,image/png,image/webp,video/mp4,video/quicktime"
        super().__init__(widget=FilesOrIds({"accept": accept}), **{**usual, **options})

    def to_python(self, value: Any) -> Proof:
        items = value or []
        if not isinstance(items, list) or len(items) > MAX_PER_RECORD:
            raise ValidationError(
                _("Send a list of at most %(limit)s photos and videos."), "invalid", {"limit": MAX_PER_RECORD}
            )
        ids = forms.IntegerField(min_value=1, max_value=10**18)
        return [read_evidence(item) if isinstance(item, File) else ids.clean(str(item)) for item in items]
