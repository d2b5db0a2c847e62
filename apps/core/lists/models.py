from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Record
from apps.core.types.fields import KeyField


class SavedView(Record):
    """A list's filters, order and columns, as one person keeps them. The nameless one holds their usual columns."""

    user = models.ForeignKey(settings.AUTH_USER_MODEL, models.CASCADE, related_name="+")
    model_label = models.CharField(max_length=100)
    name = KeyField(_("name"), max_length=30, blank=True)
    query = models.CharField(max_length=4000)

    class Meta:
        verbose_name = _("saved view")
        verbose_name_plural = _("saved views")
        default_permissions = ()
        constraints = [models.UniqueConstraint(fields=["user", "model_label", "name"], name="uk_saved_view")]

    def __str__(self) -> str:
        return self.name
