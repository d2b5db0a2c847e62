from django.conf import settings
from django.db import models
from django.utils.translation import gettext_lazy as _

from apps.core.records import Rank, Transition, Versioned
from apps.core.types.fields import KeyField, NumberField, SnapshotField, StatusField
from apps.overseas.inventory.models.stock import StockPallet, location_code, location_ref, pallet_key


class Move(Versioned):
    """One request to move a whole pallet, from the office or the PDA, and how far it has come."""

    class Status(models.TextChoices):
        PREPARED = "PREPARED", _("Move requested")
        REMOTE_APPLIED = "REMOTE_APPLIED", _("Pallet moved, stock to follow")
        LOCAL_COMMITTED = "LOCAL_COMMITTED", _("Moved")
        COMPENSATION_REQUIRED = "COMPENSATION_REQUIRED", _("Stuck: to retry or undo")
        COMPENSATED = "COMPENSATED", _("Move undone")
        RECONCILIATION_REQUIRED = "RECONCILIATION_REQUIRED", _("Awaits repair")
        REPAIRED = "REPAIRED", _("Position repaired")
        REJECTED = "REJECTED", _("Move refused")
        NO_OP = "NO_OP", _("Already there")

    class Channel(models.TextChoices):
        PLATFORM = "PLATFORM", _("Office")
        PDA = "PDA", _("PDA")

    OPEN = (Status.PREPARED, Status.REMOTE_APPLIED, Status.COMPENSATION_REQUIRED)

    move_no = NumberField(_("move no."), prefix="MV")
    pallet = pallet_key("moves")
    # The pallet's id until the move ends, so that a plain unique key allows one open move for each pallet.
    open_pallet_id = models.BigIntegerField(null=True, unique=True)
    channel = models.CharField(_("made from"), max_length=16, choices=Channel)
    operator = models.ForeignKey(
        settings.AUTH_USER_MODEL, models.PROTECT, null=True, related_name="+", verbose_name=_("operator")
    )
    # Channel, operator and the client's key: each has a namespace of its own.
    request_key = KeyField(_("request key"), max_length=160, unique=True)
    request_hash = KeyField(_("request hash"), max_length=64)
    reason = models.TextField(_("reason"), blank=True)
    overrides_free_slots = models.BooleanField(_("uses A0 despite free slots"), default=False)
    source_location_id = location_ref(_("from slot"))
    target_location_id = location_ref(_("to slot"))
    source_code = location_code(_("from slot"))
    target_code = location_code(_("to slot"))
    source_snapshot = SnapshotField(_("source when requested"))
    target_snapshot = SnapshotField(_("target when requested"))
    pallet_version = models.PositiveIntegerField(_("pallet version"))
    after_version = models.PositiveIntegerField(_("pallet version afterwards"), null=True)
    block_reason = models.CharField(_("block reason"), max_length=40, blank=True)
    last_error = models.TextField(_("last error"), blank=True)
    failure_count = models.PositiveSmallIntegerField(_("failed attempts"), default=0)
    next_retry_at = models.DateTimeField(_("next attempt at"), null=True)
    lease_until = models.DateTimeField(_("lease ends at"), null=True)
    status = StatusField(choices=Status, default=Status.PREPARED)

    apply = Transition([Status.PREPARED], Status.REMOTE_APPLIED)
    reject = Transition([Status.PREPARED], Status.REJECTED)
    commit = Transition([Status.REMOTE_APPLIED, Status.COMPENSATION_REQUIRED], Status.LOCAL_COMMITTED)
    stall = Transition([Status.REMOTE_APPLIED], Status.COMPENSATION_REQUIRED)
    compensate = Transition([Status.REMOTE_APPLIED, Status.COMPENSATION_REQUIRED], Status.COMPENSATED)
    give_up = Transition(OPEN, Status.RECONCILIATION_REQUIRED)
    repair = Transition([Status.RECONCILIATION_REQUIRED], Status.REPAIRED)

    scope = StockPallet.scope.through("pallet")
    lock_rank = Rank.CHILD
    frozen_fields = ("request_key", "request_hash", "source_snapshot", "target_snapshot", "target_location_id")
    secret_fields = ("open_pallet_id",)

    class Meta:
        db_table = "ll_pda_inventory_move"
        verbose_name = _("pallet move")
        verbose_name_plural = _("pallet moves")
        default_permissions = ("view",)
        indexes = [models.Index(fields=["status"])]

    def __str__(self) -> str:
        return self.move_no


class Finding(models.TextChoices):
    NO_LOCATION = "NO_LOCATION", _("The pallet has no location.")
    BAD_LOCATION = "BAD_LOCATION", _("Its slot's record is inconsistent, or does not show it as occupied.")
    LOCKS = "LOCKS", _("Its resource locks are missing, or point to another slot.")
    ORPHAN_LOCK = "ORPHAN_LOCK", _("A resource lock belongs to no stock.")
    STOCK = "STOCK", _("Its stock is recorded at another slot.")
    PLAN = "PLAN", _("Its inbound plan shows another slot.")
    ORPHAN_STOCK = "ORPHAN_STOCK", _("Some of its stock has no reservation.")
    EMPTY = "EMPTY", _("It keeps a slot, but holds no goods.")
    STUCK_MOVE = "STUCK_MOVE", _("A move could be neither finished nor undone.")
    REPORTED = "REPORTED", _("Someone reported that it is not where it should be.")


class RepairCase(Versioned):
    class Status(models.TextChoices):
        PENDING = "PENDING", _("Awaits repair")
        COMPLETED = "COMPLETED", _("Completed")

    case_no = NumberField(_("case no."), prefix="RP")
    pallet = pallet_key("repairs")
    finding_codes = models.CharField(_("findings"), max_length=200)
    remark = models.CharField(_("remark"), max_length=500, blank=True)
    status = StatusField(choices=Status, default=Status.PENDING)

    resolve = Transition([Status.PENDING], Status.COMPLETED)

    scope = StockPallet.scope.through("pallet")
    lock_rank = Rank.RESOURCE

    class Meta:
        db_table = "ll_repair_case"
        verbose_name = _("pallet repair")
        verbose_name_plural = _("pallet repairs")
        default_permissions = ("view",)

    def __str__(self) -> str:
        return self.case_no
