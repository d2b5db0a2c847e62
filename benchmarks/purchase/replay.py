"""Sends a recorded purchase again, as another buyer."""

import json
import re
import uuid

# Where the recorded buyer's own rows are named in a path.
OWN_IDS = {"group": r"(?<=group-orders/)\d+", "purchase": r"(?<=purchases/)\d+", "order": r"(?<=orders/|\?order=)\d+"}


class Replay:
    def __init__(self, visitor, buyer):
        self.visitor, self.known, self.ids = visitor, dict(buyer), {}

    async def send(self, step):
        path, headers = step.path, {}
        if own := next((name for name, pattern in OWN_IDS.items() if re.search(pattern, path)), None):
            path = re.sub(OWN_IDS[own], str(self.ids[own]), path)
        if step.is_signed:
            headers["Authorization"] = f"Bearer {self.known['token']}"
        if step.body is None:
            return await self.visitor.send(step.method, path, "", headers)
        headers |= {"Content-Type": "application/json", "Idempotency-Key": uuid.uuid4().hex}
        body = {name: self.known.get(name, value) for name, value in step.body.items()}
        reply = await self.visitor.send(step.method, path, json.dumps(body), headers)
        if reply.status < 300:
            self.learn(json.loads(reply.text))
        return reply

    def learn(self, answer):
        self.known |= {name: answer[name] for name in ("token", "confirmation_token") if name in answer}
        if "group_order" in answer:
            self.ids = {"group": answer["group_order"]["id"], "purchase": answer["id"], "order": answer["order_id"]}
