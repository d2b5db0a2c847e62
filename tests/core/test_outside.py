"""The cap and the pause around every call to an outside service."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

import pytest

from apps.core import outside
from apps.core.outside import CapOutsideCalls, UnavailableError, is_free, outside_call
from tests.helpers import refused


@pytest.fixture
def now(monkeypatch):
    seconds = [1000]
    monkeypatch.setattr(outside, "monotonic", lambda: seconds[0])
    return seconds


@pytest.fixture
def open_calls():
    with ExitStack() as stack:
        yield stack


def begin(stack, name):
    """As a web request does."""
    CapOutsideCalls(lambda request: stack.enter_context(outside_call(name, 8)))(None)


def fail(now, name, after):
    with pytest.raises(OSError, match="no answer"), outside_call(name, 8):  # noqa: PT012
        now[0] += after
        raise OSError("no answer")


def test_one_service_takes_two_of_four_threads_and_all_take_three(now, open_calls):
    begin(open_calls, "wechat")
    begin(open_calls, "wechat")
    now[0] += 1
    with refused("SERVICE_UNAVAILABLE"):
        begin(open_calls, "wechat")
    begin(open_calls, "alipay")
    now[0] += 1
    with refused("SERVICE_UNAVAILABLE"):
        begin(open_calls, "bucket")
    with outside_call("wechat", 8):  # A job takes no web thread.
        assert not is_free("wechat")
    open_calls.close()
    assert is_free("wechat")


def test_a_request_waits_its_turn_at_a_service_that_answers(now, open_calls, monkeypatch):
    waiting, wait = threading.Event(), outside._changed.wait
    monkeypatch.setattr(outside._changed, "wait", lambda seconds: (waiting.set(), wait(seconds)))
    begin(open_calls, "wechat")
    begin(open_calls, "wechat")
    with ThreadPoolExecutor(1) as pool, ExitStack() as later:
        third = pool.submit(begin, later, "wechat")
        assert waiting.wait(30)
        open_calls.close()
        assert third.exception(30) is None


def test_two_timeouts_in_a_row_pause_a_service_and_then_one_call_tries_it(now):
    for after in (8, 1, 8):  # A refusal is an answer.
        fail(now, "wechat", after)
        assert is_free("wechat")
    fail(now, "wechat", 8)
    now[0] += 29
    assert (is_free("wechat"), is_free("alipay")) == (False, True)
    with pytest.raises(UnavailableError), outside_call("wechat", 8):
        pass
    now[0] += 1
    fail(now, "wechat", 8)
    assert not is_free("wechat")
    now[0] += 30
    with outside_call("wechat", 8):
        assert not is_free("wechat")
    assert is_free("wechat")
