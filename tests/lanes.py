"""Which tests run where. `soak` is all that the other lanes leave out on a database, so every test is in a lane."""

LANES = ("apps", "system", "soak")
# These need the demo, a browser, the product's own processes or a long run. The rest of tests/ is the apps' own.
SYSTEM = (
    "browser/",
    "crashes/",
    "ops/test_upgrade",
    "releases/test_upgrade.py",
    "simulation/",
    "whole/",
    "test_install.py",
)
SYSTEM_ON_SQLITE = (
    "ops/test_backup.py",
    "releases/test_upgrade.py",
    "simulation/test_insider.py",
    "simulation/test_simulation.py",
    "test_install.py::test_an_empty_install_serves",
)
# Once is enough for these.
NOT_ON_MARIADB = (
    "simulation/test_insider.py",
    "simulation/test_simulation.py::test_a_short_world",
    "test_install.py::test_an_empty_install",
)
# The apps' tests that run on MariaDB too: constraints, the SQL that differs, and the paths that money takes.
AGAIN_ON_MARIADB = (
    "accounts/test_joining.py",
    "cloud/payables/test_statements.py",
    "cloud/settlement/test_ledger.py",
    "cloud/test_flash_orders.py",
    "cloud/test_maintenance.py::test_so_do",
    "cloud/test_primary_refunds.py",
    "crmeb/test_import.py",
    "reports/test_earnings.py",
    "reports/test_forecast.py::test_a_slow",
    "reports/test_month_end.py",
    "reports/test_pages.py",
    "core/test_background.py",
    "core/test_bulk.py",
    "core/test_direct.py",
    "core/test_runner.py",
    "core/test_triggers.py",
    "core/test_undocumented.py",
    "guarantees/test_page.py",
    "guarantees/test_rules.py",
    "orders/test_checkout.py",
    "orders/test_refunds.py",
    "payments/test_callbacks.py",
    "payments/test_refund_limits.py",
    "payments/test_refunds.py",
    "ops/test_health.py",
    "ops/test_monitoring.py",
    "ops/test_pruning.py",
    "storefront/test_closing.py::test_closing_leaves",
    "wallets/",
)


def lane_of(name, marks, vendor):
    """`name` is the test's id below tests/. A test that cannot run on this database has no lane on it."""
    if "mariadb" in marks and vendor != "mysql":
        return None
    if "soak" in marks:
        return "soak"
    is_system = name.startswith(SYSTEM) or marks & {"mariadb", "process"}
    if vendor == "sqlite":
        return ("system" if name.startswith(SYSTEM_ON_SQLITE) else "soak") if is_system else "apps"
    wanted = is_system or name.startswith(AGAIN_ON_MARIADB)
    return "system" if wanted and not name.startswith(NOT_ON_MARIADB) else "soak"
