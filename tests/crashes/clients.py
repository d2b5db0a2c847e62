"""Users on HTTP. Each sends a write again under its key until it is answered, and remembers the answer."""

import threading
import uuid
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from decimal import Decimal

import requests

from apps.accounts.sign_in import issue_token
from apps.orders.models import GroupOrder
from apps.overseas.inventory.models import Move
from tests.cloud import cycle
from tests.crashes.processes import PATIENCE_SECONDS, wait_until
from tests.factories import funded_buyer
from tests.overseas.site import physical, places

NO_REPLY = "no reply"
UNAVAILABLE = "DATABASE_UNAVAILABLE"
# The answers when another request, held or killed, has the row or the pallet.
CONTENDED = {"BUSY", "MOVE_IN_PROGRESS"}
FUNDS = Decimal("1000000.00")


class Client:
    def __init__(self, url, user):
        self.url, self.user, self.token = url, user, issue_token(user)[0]
        self.session = requests.Session()
        self.session.trust_env = False
        self.setbacks, self.replayed, self.turns = Counter(), [], 0
        self.dismissed = False

    def post(self, path, body=None):
        headers = {"Authorization": f"Bearer {self.token}", "Idempotency-Key": uuid.uuid4().hex, "Connection": "close"}

        def attempt():
            assert not self.dismissed
            try:
                reply = self.session.post(self.url + path, json=body or {}, headers=headers, timeout=PATIENCE_SECONDS)
            except (requests.ConnectionError, requests.exceptions.ChunkedEncodingError):
                self.setbacks[NO_REPLY] += 1
                return None
            answer = reply.json()
            if reply.ok:
                self.replayed += [path] if "Idempotent-Replay" in reply.headers else []
                return answer
            assert answer["code"] in {UNAVAILABLE, *CONTENDED}, (path, reply.status_code, answer)
            assert answer["message"]
            assert reply.status_code == (503 if answer["code"] == UNAVAILABLE else 409)
            self.setbacks[answer["code"]] += 1
            return None

        return wait_until(attempt, lambda: f"an answer to {path}, after {self.setbacks}")


class Shopper(Client):
    """Orders one unit of a SKU, and pays from the wallet."""

    def __init__(self, url, goods):
        super().__init__(url, funded_buyer(FUNDS))
        self.goods, self.paid = goods, []

    def order(self):
        lines = [{"sku_id": self.goods.pk, "quantity": 1}]
        return self.post("/api/v1/group-orders", {"lines": lines, "address": cycle.ADDRESS})["id"]

    def act(self):
        group = self.post(f"/api/v1/group-orders/{self.order()}/pay", {"method": "balance"})
        self.paid.append((group["id"], group["status"], Decimal(group["pay_amount"])))

    def check(self):
        stored = GroupOrder.objects.filter(user=self.user).order_by("pk").values_list("pk", "status", "pay_amount")
        assert list(stored) == self.paid
        assert {status for _pk, status, _amount in self.paid} == {"paid"}
        assert cycle.balance(self.user) == FUNDS - sum(amount for _pk, _status, amount in self.paid)


class FlashBuyer(Shopper):
    def order(self):
        terms = self.post("/api/v1/cloud/confirmations", {"activity_sku_id": self.goods.activity_sku_id, "quantity": 1})
        purchase = self.post("/api/v1/cloud/purchases", {"confirmation_token": terms["confirmation_token"]})
        return purchase["group_order"]["id"]


class Driver(Client):
    """Takes one pallet round three slots."""

    def __init__(self, url, site, slots):
        super().__init__(url, site.hire())
        site.add_slots(*slots)
        self.pallet, self.slots, self.moves = site.received(at=slots[-1]), slots, []
        self.version = physical(self.pallet).version

    def act(self):
        target = self.slots[len(self.moves) % len(self.slots)]
        wish = {"locationCode": target, "palletVersion": self.version}
        move = self.post(f"/api/pda/v1/pallets/{self.pallet.pk}/move", wish)
        self.version = move["palletVersion"]
        self.moves.append((move["moveNo"], target, Move.Status.LOCAL_COMMITTED))

    def check(self):
        stored = Move.objects.filter(operator=self.user).order_by("pk").values_list("move_no", "target_code", "status")
        assert list(stored) == self.moves
        assert places(self.pallet) == {self.moves[-1][1]}


class Load:
    """All clients at once, each on a thread."""

    def __init__(self, clients, release):
        """`release` lets go of any request that is still held when a test fails."""
        self.clients, self._release, self._threads = clients, release, []

    @contextmanager
    def running(self):
        """At the end each client sees its last action through, so that every write has its answer."""
        stop = threading.Event()

        def keep_acting(client):
            client.setbacks, client.replayed, client.dismissed = Counter(), [], False
            while not stop.wait(0.2):
                client.act()
                client.turns += 1

        with ThreadPoolExecutor(len(self.clients)) as pool:
            self._threads = [pool.submit(keep_acting, client) for client in self.clients]
            try:
                self.await_turns()
                yield self
                self.await_turns()
                stop.set()
                for thread in self._threads:
                    thread.result()
            finally:
                stop.set()
                for client in self.clients:
                    client.dismissed = True
                self._release()

    def await_each(self, condition, what):
        def holds():
            for thread in self._threads:
                if thread.done():
                    thread.result()
            return all(map(condition, self.clients))

        wait_until(holds, what)

    def await_turns(self):
        """Two, so that one both began and ended after this call."""
        goal = {client: client.turns + 2 for client in self.clients}
        self.await_each(lambda client: client.turns >= goal[client], "every client to get on")

    def setbacks(self):
        return {code for client in self.clients for code in client.setbacks} - CONTENDED

    def replayed(self):
        return {path.rpartition("/")[2] for client in self.clients for path in client.replayed}
