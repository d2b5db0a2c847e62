"""The one way to take a list. DRF's own checks every item before it looks at the length."""

from typing import Any

from rest_framework import serializers

MAX_PROBLEMS = 20


class ListInput(serializers.ListField):
    max_length: int

    def __init__(self, *, child: serializers.Field, max_length: int, **options: Any) -> None:
        super().__init__(child=child, max_length=max_length, **options)

    def run_child_validation(self, data: Any) -> list[Any]:
        if len(data) > self.max_length:
            self.fail("max_length", max_length=self.max_length)
        items, problems = [], {}
        for position, item in enumerate(data):
            try:
                items.append(self.child.run_validation(item))
            except serializers.ValidationError as error:
                problems[position] = error.detail
                if len(problems) == MAX_PROBLEMS:
                    break
        if problems:
            raise serializers.ValidationError(problems)  # type: ignore[arg-type]
        return items
