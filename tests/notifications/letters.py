from apps.core.commands import Context, transact
from apps.notifications.letters import Letter, post
from apps.notifications.models import Message, Template
from apps.notifications.registry import NOTICES

CODE = "order.shipped"
VALUES = {"order_no": "N1", "carrier": "Courier", "tracking_no": "T1"}


def tell(*users, occasion="", **values):
    letters = [Letter(user.pk, user, {**VALUES, **values}, occasion) for user in users]
    return transact(Context(), lambda ctx: post(ctx, NOTICES[CODE], letters))


def reword(**values):
    assert Template.objects.filter(code=CODE).update(**values)


def inbox(user, code=None):
    messages = Message.of(user.pk).order_by("pk")
    return list(messages.filter(template_code=code) if code else messages)
