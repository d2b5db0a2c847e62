from collections import defaultdict

from django.apps import apps

from apps.core.types.fields import NumberField


def test_a_number_tells_what_kind_of_record_it_is():
    """A column that tables inherit counts once: both kinds of freight order share their prefix on purpose."""
    columns = defaultdict(dict)
    for model in apps.get_models():
        for field in model._meta.concrete_fields:
            if isinstance(field, NumberField):
                columns[field.default.prefix][field.creation_counter] = str(field)
    assert len(columns) > 50
    assert {prefix: list(named.values()) for prefix, named in columns.items() if len(named) > 1} == {}
