"""Where a product comes from, and the papers that vouch for it. Buyers see only what a reviewer approved."""

from datetime import datetime

from django.db import models
from django.db.models import F, Q
from django.utils.translation import gettext_lazy as _

from apps.accounts.models import User
from apps.attachments.models import Attachment
from apps.catalog.models.products import Product
from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import RefField, StatusField
from apps.places.address_text import whole_address
from apps.places.models import Farm
from apps.places.regions import region_code


class Reviewed(Versioned):
    submitted_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("submitted by"))
    submitted_at = models.DateTimeField(_("submitted at"), null=True)
    audit_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("reviewed by"))
    audit_at = models.DateTimeField(_("reviewed at"), null=True)
    audit_remark = models.TextField(_("review remark"), blank=True)

    scope = Product.scope.through("product")
    lock_rank = Rank.CHILD

    class Meta:
        abstract = True


class AgricultureProfile(Reviewed):
    class Source(models.TextChoices):
        FARM = "farm", _("A farm of the platform")
        SUPPLIER = "supplier", _("A supplier")

    class Status(models.TextChoices):
        DRAFT = "draft", _("Draft")
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")

    product = models.OneToOneField(Product, models.PROTECT, related_name="profile", verbose_name=_("product"))
    source_type = models.CharField(_("comes from"), max_length=16, choices=Source, default=Source.SUPPLIER)
    farm = models.ForeignKey(Farm, models.PROTECT, null=True, related_name="profiles", verbose_name=_("farm"))
    supplier_name = models.CharField(_("supplier"), max_length=100, blank=True)
    origin_code = region_code(_("place of origin"))
    origin_detail = models.CharField(_("town, village or plot"), max_length=100, blank=True)
    public_description = models.TextField(_("public description"), max_length=5000)
    # A reviewer's verdict, which edits leave alone. Null until the first one.
    supply_eligible = models.BooleanField(_("may be supplied to the cloud warehouse"), null=True)
    current_trace_archive_id = RefField(_("current trace archive"), null=True)
    status = StatusField(choices=Status, default=Status.DRAFT)

    revise = Transition(Status.values, Status.DRAFT)
    submit = Transition([Status.DRAFT], Status.PENDING_REVIEW)
    approve = Transition([Status.PENDING_REVIEW], Status.APPROVED)
    reject = Transition([Status.PENDING_REVIEW, Status.APPROVED], Status.REJECTED)

    class Meta:
        db_table = "eb_farm_product_agriculture_profile"
        verbose_name = _("agriculture profile")
        verbose_name_plural = _("agriculture profiles")
        default_permissions = ("view",)
        permissions = [
            ("edit_profile", _("Write agriculture profiles and submit materials")),
            ("review_profile", _("Review agriculture profiles and materials")),
        ]
        constraints = [
            models.CheckConstraint(
                name="profile_has_its_source",
                condition=Q(source_type="farm", farm__isnull=False, supplier_name="")
                | (Q(source_type="supplier", farm__isnull=True) & ~Q(supplier_name="")),
            )
        ]

    def __str__(self) -> str:
        return self.product.name

    @property
    def origin(self) -> str:
        return whole_address(self.origin_code, self.origin_detail)

    @property
    def producer(self) -> str:
        return self.farm.name if self.farm else self.supplier_name


class Material(Reviewed):
    """A licence, report or certificate. It is never edited: a renewal or a correction is a new one."""

    class Type(models.TextChoices):
        LICENCE = "licence", _("Production or trading licence")
        TEST_REPORT = "test_report", _("Test report")
        CONFORMITY = "conformity", _("Certificate of conformity")
        ORGANIC = "organic", _("Organic certificate")
        GREEN_FOOD = "green_food", _("Green food certificate")
        GEOGRAPHICAL = "geographical_indication", _("Geographical indication")
        OTHER = "other", _("Other material")

    class Status(models.TextChoices):
        PENDING_REVIEW = "pending_review", _("Awaiting review")
        APPROVED = "approved", _("Approved")
        REJECTED = "rejected", _("Rejected")
        EXPIRED = "expired", _("Expired")
        VOID = "void", _("Void")

    product = models.ForeignKey(Product, models.PROTECT, related_name="materials", verbose_name=_("product"))
    material_type = models.CharField(_("type"), max_length=32, choices=Type)
    material_no = models.CharField(_("document no."), max_length=64)
    attachment = models.ForeignKey(Attachment, models.PROTECT, related_name="+", verbose_name=_("file"))
    issuer = models.CharField(_("issued by"), max_length=100)
    effective_at = models.DateTimeField(_("valid from"))
    expire_at = models.DateTimeField(_("no longer valid from"), null=True)
    # From a licence's approval on, whatever becomes of it, until a reviewer waives it.
    is_required = models.BooleanField(_("the product needs a licence"), default=False)
    reminded_at = models.DateTimeField(_("expiry reminder at"), null=True)
    status = StatusField(choices=Status, default=Status.PENDING_REVIEW)

    LIVE = (Status.PENDING_REVIEW, Status.APPROVED)
    approve = Transition([Status.PENDING_REVIEW], Status.APPROVED)
    reject = Transition(LIVE, Status.REJECTED)
    expire = Transition(LIVE, Status.EXPIRED)
    void = Transition(LIVE, Status.VOID)

    frozen_fields = (
        "product_id",
        "material_type",
        "material_no",
        "attachment_id",
        "issuer",
        "effective_at",
        "expire_at",
    )

    class Meta:
        db_table = "eb_farm_product_material"
        verbose_name = _("product material")
        verbose_name_plural = _("product materials")
        default_permissions = ("view",)
        constraints = [
            models.CheckConstraint(
                name="material_period", condition=Q(expire_at__isnull=True) | Q(expire_at__gt=F("effective_at"))
            )
        ]
        indexes = [
            models.Index(fields=["product", "material_type", "status", "expire_at"], name="idx_material_product"),
            models.Index(fields=["status", "expire_at", "id"], name="idx_material_expiry"),
        ]

    def __str__(self) -> str:
        return f"{self.get_material_type_display()} {self.material_no}"

    @classmethod
    def in_force(cls, now: datetime) -> models.QuerySet["Material"]:
        """By the clock, so that none outlives its date while the expiry job is behind."""
        return cls.objects.filter(status=cls.Status.APPROVED, effective_at__lte=now).exclude(expire_at__lte=now)

    def has_run_out(self, now: datetime) -> bool:
        return self.expire_at is not None and self.expire_at <= now
