from django.db import models
from django.db.models import Max
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.core.records import Journal
from apps.core.scopes.declaration import Scope


class Agreement(Journal):
    """One published version. A correction is the next version."""

    class Kind(models.TextChoices):
        TERMS = "terms", _("Terms of service")
        PRIVACY = "privacy", _("Privacy policy")

    kind = models.CharField(_("type"), max_length=16, choices=Kind)
    edition = models.PositiveIntegerField(_("version"))
    content = models.TextField(_("text"))
    changes = models.CharField(_("what has changed"), max_length=300, blank=True)
    created_by = models.ForeignKey(User, models.PROTECT, related_name="+", verbose_name=_("published by"))

    scope = Scope("shop", "system")

    class Meta:
        verbose_name = _("agreement")
        verbose_name_plural = _("terms and privacy policy")
        default_permissions = ("view",)
        permissions = [("publish_agreement", _("Publish the terms and the privacy policy"))]
        constraints = [models.UniqueConstraint(fields=["kind", "edition"], name="uk_agreement_edition")]

    def __str__(self) -> str:
        return gettext("%(title)s, version %(number)s") % {"title": self.get_kind_display(), "number": self.edition}

    @classmethod
    def current(cls) -> models.QuerySet["Agreement"]:
        latest = cls.objects.values("kind").annotate(latest=Max("pk")).values("latest")
        return cls.objects.filter(pk__in=latest).order_by("-kind")


class Consent(Journal):
    user = models.ForeignKey(User, models.PROTECT, related_name="consents", verbose_name=_("buyer"))
    agreement = models.ForeignKey(Agreement, models.PROTECT, related_name="consents", verbose_name=_("agreement"))

    scope = Scope("shop", "system", owner="user")

    class Meta:
        verbose_name = _("consent")
        verbose_name_plural = _("buyers' consents")
        default_permissions = ("view",)
        constraints = [models.UniqueConstraint(fields=["user", "agreement"], name="uk_consent")]

    def __str__(self) -> str:
        return f"{self.user} · {self.agreement}"
