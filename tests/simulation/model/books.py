from collections import Counter, defaultdict


class DisagreementError(Exception):
    """The product did not do what the model expects."""


def expect(condition, problem):
    if not condition:
        raise DisagreementError(problem)


class Books(defaultdict):
    """Figures by kind and key, as in `books["wallet"][buyer]`."""

    def __init__(self):
        super().__init__(Counter)

    def move(self, kind, owner, source, target, quantity):
        """Between two of an owner's pools. `None` is the world outside."""
        for pool, change in ((source, -quantity), (target, quantity)):
            if pool:
                self[kind][owner, pool] += change
                expect(self[kind][owner, pool] >= 0, f"{kind} {owner} gave up {quantity} {pool}, which it did not have")

    def differences(self, kind, shown):
        for key in {**self[kind], **shown}:
            if (found := shown.get(key, 0)) != self[kind][key]:
                yield f"{kind} {key}: the product has {found}, the model {self[kind][key]}"
