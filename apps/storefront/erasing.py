"""Takes a buyer's personal details out of every record but the audit log and the proof of a payout."""

from django.db.models import Q

from apps.accounts.models import AccountReset, User
from apps.core.background.models import OutboxEvent
from apps.core.history.models import IdempotencyRecord
from apps.core.records.personal import emptied, personal_tables
from apps.fulfillment.models.tracking import Tracking, Waybill
from apps.notifications.models import NotificationLog
from apps.orders.models import Address, CartLine


def erase_records(user: User) -> None:
    unsent = NotificationLog.objects.filter(receiver=user).exclude(status=NotificationLog.Status.SUCCEEDED)
    unsent.update(status=NotificationLog.Status.CANCELLED, next_retry_at=None, lease_owner="", lease_until=None)
    for model in personal_tables():
        model._base_manager.filter(**{model.scope.owner: user.pk}).update(**emptied(model))
    own = Tracking.objects.filter(package__fulfillment__user=user).values_list("waybill", flat=True)
    Waybill.objects.filter(pk__in=list(own)).update(phone_tail="", history=[])
    for model in (Address, CartLine):
        model.objects.filter(user=user).delete()
    # They keep each reply, for a request that is sent again.
    IdempotencyRecord.objects.filter(actor_id=user.pk).delete()


def erase_events(user: User) -> None:
    """Some carry an address to write to. No index finds them, so this is for a worker."""
    about_it = Q(aggregate_type=User._meta.label_lower, aggregate_id=user.pk)
    about_it |= Q(aggregate_type=AccountReset._meta.label_lower, aggregate_id__in=user.resets.values("pk"))
    delivered = OutboxEvent.objects.filter(about_it, status=OutboxEvent.Status.DELIVERED)
    OutboxEvent.objects.filter(pk__in=list(delivered.values_list("pk", flat=True))).update(payload={})
