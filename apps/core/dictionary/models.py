from typing import Any

from django.core.validators import RegexValidator
from django.db import models
from django.utils.translation import get_language
from django.utils.translation import gettext_lazy as _

from apps.core.records import Versioned
from apps.core.registry import Registry
from apps.core.scopes.declaration import Scope

# Each app declares its `TermGroup`s beside its models.
GROUPS: Registry[str, Any] = Registry("Groups of dictionary terms, by code")


def groups() -> list[tuple[str, Any]]:
    return [(code, group.label) for code, group in GROUPS.items()]


class Term(Versioned):
    """One word of a list that staff may extend, such as a type of farm work. No status or rule depends on one."""

    group = models.CharField(_("word list"), max_length=40, choices=groups)
    code = models.CharField(
        _("code"),
        max_length=40,
        unique=True,
        validators=[RegexValidator(r"\A[a-z][a-z0-9_]*\Z", _("Use small letters, digits and underscores."))],
        help_text=_("What the API calls it, such as grafting. It cannot be changed later."),
    )
    name = models.CharField(_("name"), max_length=40)
    english_name = models.CharField(_("English name"), max_length=60, blank=True)
    position = models.PositiveSmallIntegerField(_("place in the list"), default=500, help_text=_("Lowest first."))
    is_active = models.BooleanField(
        _("offered"), default=True, help_text=_("Records that already use it keep it either way.")
    )

    scope = Scope("agriculture", "system")

    class Meta:
        db_table = "eb_farm_dictionary"
        verbose_name = _("dictionary entry")
        verbose_name_plural = _("dictionary")
        default_permissions = ("view", "add", "change")
        constraints = [models.UniqueConstraint(fields=["group", "name"], name="uk_dictionary_name")]

    def __str__(self) -> str:
        return (get_language() == "en" and self.english_name) or self.name
