import secrets

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.db import models
from django.urls import reverse
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import Merchant, User
from apps.attachments.evidence.models import Evidence
from apps.attachments.uploads import Upload
from apps.core.commands import Context
from apps.core.records import Journal
from apps.core.scopes.declaration import Scope
from apps.core.types.fields import KeyField

__all__ = ["Attachment", "Evidence"]


class Attachment(Journal):
    """A kept file. One that a record or snapshot points to is never replaced or removed."""

    stored_name = KeyField(_("stored as"), max_length=40, unique=True)
    name = models.CharField(_("name"), max_length=120)
    size = models.PositiveIntegerField(_("size (bytes)"))
    sha256 = KeyField("SHA-256", max_length=64)
    is_public = models.BooleanField(_("public"))
    merchant = models.ForeignKey(Merchant, models.PROTECT, null=True, related_name="+", verbose_name=_("merchant"))
    created_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("created by"))

    scope = Scope("system", merchant="merchant")
    is_pruned = True

    class Meta:
        verbose_name = _("file")
        verbose_name_plural = _("files")
        default_permissions = ()

    def __str__(self) -> str:
        return self.name

    @classmethod
    def keep(cls, ctx: Context, upload: Upload, *, merchant_id: int | None, public: bool) -> "Attachment":
        """Call it after every refusal: a rollback leaves the file behind, though nothing can reach it."""
        attachment = cls.objects.create(
            stored_name=f"{secrets.token_hex(16)}.{upload.extension}",
            name=upload.name,
            size=len(upload.content),
            sha256=upload.sha256,
            is_public=public,
            merchant_id=merchant_id,
            created_by=ctx.actor,
        )
        default_storage.save(attachment.path, ContentFile(upload.content))
        return attachment

    @property
    def path(self) -> str:
        return f"{self.stored_name[:2]}/{self.stored_name}"

    @property
    def extension(self) -> str:
        return self.stored_name.rpartition(".")[2]

    @property
    def address(self) -> str:
        """Where a public picture is served."""
        return reverse("image", args=[self.stored_name])
