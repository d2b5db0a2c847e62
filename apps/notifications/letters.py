"""Turns events into log rows, inside the consumer's transaction. No provider is called here."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial, wraps
from itertools import chain
from typing import Any

from django.conf import settings
from django.db.models import prefetch_related_objects
from django.utils import translation
from django_stubs_ext import StrOrPromise

from apps.core.background.outbox import SET_CONSUMERS, consumer
from apps.core.commands import Context
from apps.core.records import bulk, direct
from apps.notifications import receivers
from apps.notifications.contents import Content, Letter, Worded, contents, people, word
from apps.notifications.models import NotificationLog, Template
from apps.notifications.registry import Audience, Notice
from apps.notifications.translations import Translations

Channel = NotificationLog.Channel
Status = NotificationLog.Status
Letters = Iterator[Letter]
Writer = Callable[[Context, Any, dict[str, Any]], Letters]


def notice(
    code: str,
    audience: Audience,
    title: StrOrPromise,
    body: StrOrPromise,
    *,
    on: str = "",
    protective: bool = False,
    urgent: bool = False,
    once: bool = False,
    in_sets: tuple[str, ...] = (),
) -> Callable[[Writer], Writer]:
    """Decorates a generator of the letters for an outbox event: the one named `on`, or else `code`.

    It is run again for each language, unless `once` says that its values are lazy or the same in all.
    For an event that comes in crowds, `in_sets` names the relations of its record that the generator reads.
    """
    declared = Notice(code, audience, title, body, protective, urgent)

    def register(write: Writer) -> Writer:
        @consumer(on or code, f"notices.{code}")
        @wraps(write)
        def consume(ctx: Context, aggregate: Any, payload: dict[str, Any]) -> bool:
            letters = partial(write, ctx, aggregate, payload)
            return post(ctx, declared, letters(), again=None if once else letters)

        def consume_many(ctx: Context, events: list[tuple[Any, dict[str, Any]]]) -> list[bool]:
            prefetch_related_objects([aggregate for aggregate, _payload in events], *in_sets)

            def letters() -> list[list[Letter]]:
                return [list(write(ctx, *event)) for event in events]

            with translation.override(settings.LANGUAGE_CODE), receivers.found_once():
                written = letters()
            post(ctx, declared, chain(*written), again=None if once else lambda: chain(*letters()))
            return list(map(bool, written))

        if in_sets:
            SET_CONSUMERS.add((on or code, f"notices.{code}"), consume_many)
        return write

    return register


def default_template(notice: Notice) -> Template:
    with translation.override(settings.LANGUAGE_CODE):
        return Template(code=notice.code, audience=notice.audience, title=str(notice.title), body=str(notice.body))


def post(
    ctx: Context, notice: Notice, letters: Iterable[Letter], again: Callable[[], Iterable[Letter]] | None = None
) -> bool:
    """Write the letters that are not in the log yet, in sets. Returns whether there were any.

    `again` writes the same letters once more, for values that depend on the language, such as a status.
    """
    (template,) = direct.select(Template, code=notice.code) or [default_template(notice)]
    translations = Translations(notice, template, again)
    wrote = False
    with translation.override(settings.LANGUAGE_CODE), receivers.found_once():
        for chunk in bulk.chunks(letters):
            rows = list(_rows(ctx, template, chunk, translations))
            bulk.insert(NotificationLog, rows)
            wrote = wrote or bool(rows)
    return wrote


def _rows(
    ctx: Context, template: Template, letters: list[Letter], translations: Translations
) -> Iterator[dict[str, Any]]:
    user_ids = {letter.user_id for letter in letters}
    accounts = people(template, user_ids)
    keys = [letter.key for letter in letters]
    logged = NotificationLog.objects.filter(business_key__in=bulk.among(set(keys)), template_code=template.code)
    told = set(logged.filter(receiver__in=bulk.among(user_ids)).values_list("receiver", "business_key"))
    # Letters that share their `values` are worded once, and their rows share one snapshot.
    worded: dict[int, Worded] = {}
    in_inbox: dict[object, Content] = {}
    for letter, key in zip(letters, keys, strict=True):
        if (letter.user_id, key) in told:
            continue
        told.add((letter.user_id, key))
        person, shared = accounts[letter.user_id], id(letter.values)
        if person["closed_at"]:
            continue
        if shared not in worded:
            worded[shared] = word(template, letter)
        for channel, content in contents(template, letter, worded[shared], person):
            if channel == Channel.INBOX:
                alike = (letter.user_id, key) if translations.write else shared
                if alike not in in_inbox:
                    in_inbox[alike] = {**content, "translations": translations.of(letter)}
                content = in_inbox[alike]
            # A disabled template's row is kept, so that enabling it later sends nothing stale.
            arrived = Status.SUCCEEDED if template.is_active else Status.CANCELLED
            status = arrived if channel == Channel.INBOX else Status.PENDING
            yield {
                "template_code": template.code,
                "channel": channel.value,
                "receiver_type": person["kind"],
                "receiver_id": letter.user_id,
                "business_type": letter.about._meta.label_lower,
                "business_id": letter.about.pk,
                "business_key": key,
                "content_snapshot": content,
                "scheduled_at": ctx.now,
                "sent_at": ctx.now if status == Status.SUCCEEDED else None,
                "next_retry_at": ctx.now if status == Status.PENDING else None,
                "status": status.value,
            }
