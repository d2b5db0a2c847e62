"""Registries, and the modules that fill them."""

import pytest
from django.core import checks
from django.core.exceptions import ImproperlyConfigured

from apps.core.background.jobs import JOBS, job
from apps.core.commands import SYSTEM, command
from apps.core.loading import modules_left_out
from apps.core.registry import Registry


def test_a_registry_keeps_the_first_entry_and_refuses_a_second():
    colours = Registry("Colours")
    colours.add("leaf", "green")
    with pytest.raises(ImproperlyConfigured, match="Colours: 'leaf' is registered twice"):
        colours.add("leaf", "brown")
    with pytest.raises(TypeError):
        colours["leaf"] = "brown"
    assert dict(colours) == {"leaf": "green"}


@pytest.mark.parametrize(
    "declare", [command("ORDER_CREATE", label="Again", perm=SYSTEM), job(next(iter(JOBS)), print)], ids=["code", "job"]
)
def test_a_name_is_declared_once(declare):
    with pytest.raises(ImproperlyConfigured, match="registered twice"):
        declare(print)


def test_a_registering_module_that_nothing_loads_is_an_error(tmp_path):
    for name in (
        "shop/jobs.py",
        "shop/rules.py",
        "shop/gifts/invariants.py",
        "shop/commands/__init__.py",
        "shop/commands/wrapping.py",
        "shop/management/commands/tidy.py",
    ):
        (file := tmp_path / "apps" / name).parent.mkdir(parents=True, exist_ok=True)
        file.touch()
    errors = modules_left_out({"apps.shop.jobs", "apps.shop.commands"}, tmp_path / "apps")
    assert [(error.is_serious(), error.msg) for error in errors] == [
        (True, "Nothing loads apps.shop.commands.wrapping at start-up."),
        (True, "Nothing loads apps.shop.gifts.invariants at start-up."),
    ]


def test_that_is_a_system_check_which_the_project_passes():
    (check,) = [each for each in checks.registry.registry.get_checks() if each.__name__ == "everything_is_loaded"]
    assert check() == []
