"""Writes docs/reference from the code: `make reference`."""

import os
import tempfile

import django


def main() -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(DJANGO_SETTINGS_MODULE="config.settings", FENGCANG_HOME=home)
        django.setup()
        from docs.generate_reference.pages import FOLDER, pages

        made = pages()
    FOLDER.mkdir(exist_ok=True)
    for old in FOLDER.glob("*.md"):
        old.unlink()
    for name, text in made.items():
        (FOLDER / name).write_text(text, encoding="utf-8")


main()
