"""A buyer who calls the API from a browser's profile."""

import uuid

from tests.factories import PASSWORD


class Buyer:
    def __init__(self, page, username):
        self.http, self.headers = page.request, {}
        token = self.post("auth/register", username=username, password=PASSWORD)["token"]
        self.headers = {"Authorization": f"Bearer {token}"}

    def get(self, path):
        reply = self.http.get(f"/api/v1/{path}", headers=self.headers).json()
        return reply.get("results", reply)

    def post(self, path, **data):
        headers = {**self.headers, "Idempotency-Key": uuid.uuid4().hex, "Content-Type": "application/json"}
        reply = self.http.post(f"/api/v1/{path}", data=data or "{}", headers=headers)
        assert reply.ok, reply.text()
        return reply.json()

    def flash_order(self, quantity):
        offer = self.get("cloud/activities")[0]["skus"][0]
        terms = self.post("cloud/confirmations", activity_sku_id=offer["id"], quantity=quantity)
        return self.post("cloud/purchases", confirmation_token=terms["confirmation_token"])

    def pay(self, group_order):
        self.post(f"group-orders/{group_order['id']}/pay", method="balance")
