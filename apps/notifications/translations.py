"""An inbox message in the other languages. A reader's is not known beforehand, so all are written at once."""

from collections.abc import Callable, Iterable
from functools import cached_property
from typing import TYPE_CHECKING

from django.conf import settings
from django.utils import translation

from apps.notifications import wording
from apps.notifications.models import Template
from apps.notifications.registry import Notice

if TYPE_CHECKING:
    from apps.notifications.letters import Letter


class Translations:
    def __init__(self, notice: Notice, template: Template, write: Callable[[], Iterable["Letter"]] | None) -> None:
        self.notice, self.write = notice, write
        # What staff have reworded goes to everyone as they wrote it.
        with translation.override(settings.LANGUAGE_CODE):
            self.parts = [part for part in ("title", "body") if getattr(template, part) == str(getattr(notice, part))]

    def of(self, letter: "Letter") -> dict[str, dict[str, str]]:
        """By language, the parts that differ from the stored message."""
        key = (letter.user_id, letter.key)
        return {
            language: written.get(key) or self._filled(letter, language) for language, written in self._written.items()
        }

    @cached_property
    def _written(self) -> dict[str, dict[tuple[int, str], dict[str, str]]]:
        others = [code for code, _name in settings.LANGUAGES if self.parts and code != settings.LANGUAGE_CODE]
        written: dict[str, dict[tuple[int, str], dict[str, str]]] = {language: {} for language in others}
        for language in others:
            with translation.override(language):
                for letter in self.write() if self.write else ():
                    written[language].setdefault((letter.user_id, letter.key), self._filled(letter, language))
        return written

    def _filled(self, letter: "Letter", language: str) -> dict[str, str]:
        with translation.override(language):
            values = {name: wording.as_text(letter.values[name]) for name in self.notice.placeholders}
            texts = {part: wording.fill(str(getattr(self.notice, part)), values) for part in self.parts}
        return {part: wording.one_line(text) if part == "title" else text.strip() for part, text in texts.items()}
