from django.db import connection


def rows_read(action):
    """By this connection, as MySQL or MariaDB counts them. No other load on the machine changes that."""

    def so_far():
        with connection.cursor() as cursor:
            cursor.execute("SHOW SESSION STATUS LIKE 'Handler_read%'")
            return sum(int(count) for _name, count in cursor.fetchall())

    first, before = so_far(), so_far()
    action()
    # Asking reads some rows too.
    return so_far() - before - (before - first)
