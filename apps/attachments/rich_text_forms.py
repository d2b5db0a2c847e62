"""The editor of rich text. It is Tiptap, as django-prose-editor ships it."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.forms import Script
from django.template.loader import render_to_string
from django.utils.translation import gettext as _

from apps.attachments import rich_text
from apps.attachments.picture_forms import require_uploaded


class Editor(forms.Textarea):
    takes_pictures = True

    class Media:
        css = {"all": ["attachments/editing.css"]}
        js = [Script("attachments/editor.js", type="module")]

    def use_required_attribute(self, initial: Any) -> bool:
        """The browser cannot point at a hidden input, and would refuse the form in silence."""
        return False

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> Any:
        context = {"name": name, "id": attrs["id"], "value": rich_text.sanitised(value or ""), "widget": self}
        return render_to_string("attachments/editor.html", context)


class RichTextInput(forms.CharField):
    """Cleans to safe HTML. `earlier` is what the record holds now, whose pictures may stay wherever they are."""

    widget = Editor

    def __init__(self, *, earlier: str = "", takes_pictures: bool = True, **options: Any) -> None:
        super().__init__(max_length=rich_text.MAX_CHARACTERS, **options)
        self.earlier, self.widget.takes_pictures = earlier, takes_pictures

    def to_python(self, value: Any) -> str:
        typed = super().to_python(value) or ""
        if len(typed) > rich_text.MAX_CHARACTERS:
            message = _("This text is too long. With its formatting it may have %(limit)s characters.")
            raise ValidationError(message % {"limit": rich_text.MAX_CHARACTERS})
        pictures = rich_text.pictures_in(typed)
        if len(pictures) > (limit := rich_text.MAX_PICTURES if self.widget.takes_pictures else 0):
            raise ValidationError(_("This text may have at most %(limit)s pictures.") % {"limit": limit})
        require_uploaded(set(pictures) - set(rich_text.pictures_in(self.earlier)))
        return rich_text.sanitised(typed)
