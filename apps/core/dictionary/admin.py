from typing import Any

from django import forms
from django.contrib import admin
from django.utils.translation import gettext_lazy as _

from apps.core.admin import MasterAdmin
from apps.core.dictionary.models import Term


class TermForm(forms.ModelForm):
    def clean_name(self) -> Any:
        """Django skips the unique constraint once `group` is read-only."""
        name, term = self.cleaned_data["name"], self.instance
        if term.pk and Term.objects.filter(group=term.group, name=name).exclude(pk=term.pk).exists():
            raise forms.ValidationError(_("This list already has that name."))
        return name


@admin.register(Term)
class TermAdmin(MasterAdmin):
    list_display = ("name", "group", "code", "english_name", "position", "is_active")
    list_filter = ("group", "is_active")
    search_fields = ("name", "english_name", "code")
    ordering = ("group", "position", "pk")
    form = TermForm
    fields = ("group", "code", "name", "english_name", "position", "is_active")
    fixed_after_creation = ("group", "code")
