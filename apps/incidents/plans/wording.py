"""A remedy in the words that its buyer and its reviewer both read."""

from django.utils.translation import gettext_lazy as _

from apps.core.display import money
from apps.incidents.models.plans import Remedy

Kind = Remedy.Kind
OFFERS = {
    Kind.MAKE_UP.value: _("We make up {quantity} of {goods} with {source}."),
    Kind.REPLACE.value: _("{replacement} takes the place of {original}. All other terms stay as they are."),
    Kind.DELAY.value: _("{goods} will come {days} days later."),
    Kind.RESHIP.value: _("We send {quantity} of {source} in place of the parcel."),
    Kind.REFUND.value: _("We refund ¥{amount} for {quantity} of {goods}."),
    Kind.EXTEND_PICKUP.value: _("You get {days} more days to pick up {quantity} of {goods}."),
    Kind.SHIP_HOME.value: _("We ship {quantity} of {goods} to you once you have paid the freight."),
    Kind.BUY_BACK.value: _("We buy back {quantity} of {goods} for ¥{amount}."),
}


def describe(remedy: Remedy) -> str:
    """The offer as it was made."""
    return _say(remedy, remedy.kind)


def outcome(remedy: Remedy) -> str:
    """What is carried out, now that the buyer has answered or run out of time."""
    return _say(remedy, Kind.REFUND if remedy.is_refunded else remedy.kind)


def _say(remedy: Remedy, kind: str) -> str:
    refund = kind == Kind.REFUND
    sentences = [OFFERS[kind]]
    if refund and remedy.ends_service:
        sentences.append(_("That includes the days of service not used, and the service ends."))
    if not refund and remedy.rest_qty:
        sentences.append(_("The other {rest} are refunded with ¥{amount}."))
    if not refund and remedy.extends_term:
        sentences.append(_("The term grows by as much, at no charge."))
    return " ".join(map(str, sentences)).format(
        goods=remedy.goods,
        quantity=remedy.measure(remedy.quantity + (remedy.rest_qty if refund else 0)),
        rest=remedy.measure(remedy.rest_qty),
        amount=money(remedy.refund_amount if refund else remedy.amount),
        days=remedy.days,
        source=remedy.output_batch.goods if remedy.output_batch else "",
        original=remedy.equivalence_snapshot.get("original"),
        replacement=remedy.equivalence_snapshot.get("replacement"),
    )
