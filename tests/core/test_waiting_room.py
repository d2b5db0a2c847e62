from contextlib import ExitStack

import pytest
from django.http import HttpResponse
from django.test import RequestFactory

from apps.core import waiting_room
from apps.core.waiting_room import AT_ONCE, CALM_SECONDS, CROWD, LONGEST_WAIT, WaitingRoom, admit_in_turn

CONFIRM = RequestFactory().post("/api/v1/cloud/confirmations")


@pytest.fixture(autouse=True)
def now(monkeypatch):
    seconds = [1000.0]
    monkeypatch.setattr(waiting_room, "monotonic", lambda: seconds[0])
    return seconds


def requests_under_way(room, count):
    stack = ExitStack()
    for _ in range(count):
        stack.enter_context(room.serving())
    return stack


@pytest.fixture
def room():
    crowded = WaitingRoom()
    requests_under_way(crowded, CROWD).close()
    return crowded


def let_in(room, door="purchase", asking=100):
    return [room.wait_at(door) for _ in range(asking)].count(0)


def test_nobody_waits_without_a_crowd_nor_once_it_has_gone(room, now):
    assert let_in(WaitingRoom()) == 100
    assert let_in(room) == AT_ONCE
    now[0] += CALM_SECONDS
    assert let_in(room) == 100


def test_the_longer_the_line_the_later_its_last_is_told_to_come_back(room):
    waits = [room.wait_at("purchase") for _ in range(3000)][AT_ONCE:]
    assert waits == sorted(waits)
    assert (waits[0], waits[-1]) == (1, LONGEST_WAIT)


@pytest.mark.parametrize(
    ("under_way", "asking", "let_in_at_last"), [(1, 100, [10]), (2, 100, [1, 2]), (3, 12, [12]), (4, 12, [1, 2])]
)
def test_the_pace_follows_how_busy_the_process_is_and_how_long_the_line(room, now, under_way, asking, let_in_at_last):
    with requests_under_way(room, under_way):
        quarters = []
        for _quarter in range(4 * 22):
            quarters.append(let_in(room, asking=asking // 4))
            now[0] += 0.25
        assert sum(quarters[-4:]) in let_in_at_last


def test_behind_a_long_line_the_next_door_lets_few_in_at_once(room):
    let_in(room, "page")
    assert let_in(room, "purchase") == waiting_room.AT_ONCE_WITH_LONG_LINE


def test_a_pace_that_is_far_too_fast_for_a_long_line_falls_within_a_second(room, now):
    room.doors["purchase"].pace = 30
    with requests_under_way(room, 4):
        let_in(room)
        now[0] += 1
        let_in(room)
    assert room.doors["purchase"].pace == pytest.approx(9)


def test_the_page_lets_fewer_in_while_those_inside_wait_to_buy(room, now):
    pace = room.doors["page"].pace
    for doors, expected in ((("page", "purchase"), pace * 0.9), (("page",), pace * 0.9 + 0.25)):
        for door in doors:
            let_in(room, door)
        now[0] += 1
        room.wait_at("password")
        assert room.doors["page"].pace == expected


def crowded_site(monkeypatch, room, status=200):
    monkeypatch.setattr(waiting_room, "WaitingRoom", lambda: room)
    return admit_in_turn(lambda request: HttpResponse(status=status))


def test_a_buyer_is_told_to_wait_before_the_terms_and_never_after(monkeypatch, room):
    site = crowded_site(monkeypatch, room)
    *served, refused = (site(CONFIRM) for _ in range(AT_ONCE + 1))
    assert {reply.status_code for reply in served} == {200}
    assert (refused.status_code, refused["Retry-After"]) == (429, "1")
    assert b'"code": "THROTTLED"' in refused.content
    for path in ("cloud/purchases", "cloud/purchases/1/pay", "payment-callbacks/wechat"):
        assert site(RequestFactory().post(f"/api/v1/{path}")).status_code == 200


def test_the_line_moves_ten_times_as_fast_once_the_goods_are_sold_out(monkeypatch, room):
    site = crowded_site(monkeypatch, room, status=409)
    assert 9 * AT_ONCE < [site(CONFIRM).status_code for _ in range(300)].count(409) <= 10 * AT_ONCE


def test_a_newcomer_gets_a_page_that_waits_but_whoever_was_inside_may_come_back(monkeypatch, room):
    site, browser = crowded_site(monkeypatch, room), RequestFactory()
    first, *_others, last = (site(RequestFactory().get("/shop/")) for _ in range(AT_ONCE + 1))
    assert (last.status_code, last["Cache-Control"], len(last.cookies)) == (429, "no-store", 0)
    assert "You are in line" in last.text
    browser.cookies = first.cookies
    assert site(browser.get("/shop/")).status_code == 200
