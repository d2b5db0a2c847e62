from tests.payments.fixtures import gateway  # noqa: F401
