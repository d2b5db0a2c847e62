import ast
from collections.abc import Iterator

from apps.core.loading import APPS_FOLDER


def modules_with(text: str) -> Iterator[tuple[str, ast.Module]]:
    """The name and syntax tree of each module whose source contains `text`."""
    for file in sorted(APPS_FOLDER.rglob("*.py")):
        if text in (source := file.read_text(encoding="utf-8")):
            yield ".".join(file.relative_to(APPS_FOLDER.parent).with_suffix("").parts), ast.parse(source)
