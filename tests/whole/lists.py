import pytest

from apps.core.lists.listing import RecordList
from tests.helpers import statements


def repeated_queries_for_one_row_and_many(client, url):
    """The first row is read and shown a second time, so that even a table of one row has many.

    Only repeats are counted: a column's links are looked up in one query, or in none if its rows point nowhere.
    """
    get_results, counts = RecordList.get_results, []
    for shown in (1, 1, 100):  # The first request fills the caches.

        def show(listed, request, shown=shown):
            listed.list_per_page = shown
            get_results(listed, request)
            rows = [*listed.result_list.all()[:1], *listed.result_list]
            assert rows, f"{url} lists nothing, so the demo needs a row there"
            listed.result_list = rows[:shown]
            seen.clear()  # Reading the rows twice is this test's own doing.

        with pytest.MonkeyPatch.context() as patch, statements() as seen:
            patch.setattr(RecordList, "get_results", show)
            assert client.get(url).status_code == 200
        counts.append(len(seen) - len(set(seen)))
    return counts[1:]
