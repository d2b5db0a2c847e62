import pytest

pytest.register_assert_rewrite("tests.crashes.business", "tests.crashes.clients", "tests.crashes.holds")
