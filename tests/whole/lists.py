import re

import pytest

from apps.core.lists.listing import RecordList
from tests.helpers import statements


def queries_for_one_row_and_many(client, url):
    """The first row is read and shown a second time, so that even a table of one row has many."""
    get_results, runs = RecordList.get_results, []
    for shown in (1, 1, 100):  # The first request fills the caches.

        def show(listed, request, shown=shown):
            listed.list_per_page = shown
            get_results(listed, request)
            rows = [*listed.result_list.all()[:1], *listed.result_list]
            assert rows, f"{url} lists nothing, so the demo needs a row there"
            listed.result_list = rows[:shown]

        with pytest.MonkeyPatch.context() as patch, statements() as seen:
            patch.setattr(RecordList, "get_results", show)
            assert client.get(url).status_code == 200
        runs.append([re.sub(r"IN \(%s(, %s)*\)", "IN (...)", sql) for sql in seen])
    _filling, one, many = runs
    # Which of a column's records may be linked is asked once, and not at all if the first row points to none.
    return len(one), len([sql for sql in many if sql in one or many.count(sql) > 1])
