"""Makes large tables on MySQL or MariaDB, by copying a small one into itself."""

from django.db import connection, models

FIRST_ID = 1_000_000


def grow(model, size, *, apart=False, nth=None, **values):
    """The copies get new numbers and keys, and `values`. They share their parents and have no one-to-one links.

    With `apart`, the nth row of a table points to the nth row of each other table, whether or not that exists.
    The first copy counts as the `nth`, if that is given.
    """
    quote = connection.ops.quote_name
    fields = [
        field for field in model._meta.concrete_fields if not field.generated and (apart or not field.primary_key)
    ]
    table, names = quote(model._meta.db_table), ", ".join(quote(field.column) for field in fields)
    given = [field.get_db_prep_save(values[field.name], connection) for field in fields if field.name in values]
    assert len(given) == len(values), f"{model.__name__} lacks one of {list(values)}"
    first_id = FIRST_ID if nth is None else FIRST_ID + nth - model._base_manager.count()
    with connection.cursor() as cursor, connection.constraint_checks_disabled():
        while (count := model._base_manager.count()) < size:
            assert count, f"{model.__name__} has no row to copy"
            new_id = f"{first_id + count} + ROW_NUMBER() OVER (ORDER BY id)" if apart else ""
            columns = ", ".join("%s" if f.name in values else _copied(f, count, new_id) for f in fields)
            originals = f"(SELECT * FROM {table} ORDER BY id LIMIT {size - count}) originals"
            cursor.execute(f"INSERT INTO {table} ({names}) SELECT {columns} FROM {originals}", given)
        cursor.execute(f"ANALYZE TABLE {table}")


def _copied(field, count, new_id):
    column = connection.ops.quote_name(field.column)
    if new_id and _is_id(field):
        return f"IF({column} IS NULL, NULL, {new_id})"
    if field.one_to_one:
        return "NULL"
    if field.unique or field.name == "business_no" or _tells_apart(field):
        return f"IF({column} IS NULL, NULL, CONCAT('X{count}-', id))"
    return column


def _is_id(field):
    return field.is_relation or (isinstance(field, models.IntegerField) and field.name.rpartition("_")[2] == "id")


def _tells_apart(field):
    """Whether it is the last text column of a unique key that has no id in it."""
    opts = field.model._meta
    keys = [[opts.get_field(name) for name in getattr(key, "fields", ())] for key in opts.constraints]
    texts = [[f for f in key if isinstance(f, models.CharField)] for key in keys if not any(map(_is_id, key))]
    return any(key[-1:] == [field] for key in texts)
