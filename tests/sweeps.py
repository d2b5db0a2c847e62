import pytest


def one_of_each(cases, kind):
    """Parameters of which CI tries the first of each kind, and `make soak` the others."""
    first = {kind(case): case for case in reversed(cases)}
    return [pytest.param(case, marks=() if first[kind(case)] is case else pytest.mark.soak) for case in cases]
