"""Imports the modules that fill the registries, and notices one that was left out."""

import sys
from collections.abc import Collection, Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from django.apps import apps
from django.core import checks

# In the order in which each app's are imported. Any of them may be a package.
REGISTERING_MODULES = ("wiring", "commands", "jobs", "notices", "invariants", "admin", "portal", "sheets")
APPS_FOLDER = Path(__file__).parents[1]


def load_registering_modules() -> frozenset[str]:
    """From each app, and the subpackages that its config lists as `features`. Gives every module loaded so far."""
    for config in apps.get_app_configs():
        if config.name.startswith("apps."):
            for package in (config.name, *getattr(config, "features", ())):
                for name in REGISTERING_MODULES:
                    if find_spec(f"{package}.{name}"):
                        import_module(f"{package}.{name}")
    return frozenset(sys.modules)


def modules_left_out(loaded: Collection[str], folder: Path = APPS_FOLDER) -> Iterator[checks.Error]:
    """A worker loads no URLs, so a job or a consumer that only a view imports would never run."""
    for file in sorted(folder.rglob("*.py")):
        names = file.relative_to(folder.parent).with_suffix("").parts
        module = ".".join(names).removesuffix(".__init__")
        if set(names) & set(REGISTERING_MODULES) and "management" not in names and module not in loaded:
            hint = "List its subpackage in the app's `features`, or import it from its package's `__init__.py`."
            yield checks.Error(f"Nothing loads {module} at start-up.", hint=hint, id="fengcang.E001")
