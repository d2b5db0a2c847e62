"""A loopback stand-in for a mail server. `replies` scripts its next answers."""

import email
import email.policy
import threading
from contextlib import contextmanager
from socketserver import StreamRequestHandler, ThreadingTCPServer


@contextmanager
def serving(handler):
    with ThreadingTCPServer(("127.0.0.1", 0), handler) as server:
        server.received, server.replies, server.calls, server.port = [], [], 0, server.server_address[1]
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.shutdown()


class MailServer(StreamRequestHandler):
    """A reply is a code for the recipient, "hang up" for an outage, or "swallow" to take the mail and not answer."""

    def handle(self):
        self.server.calls += 1
        reply = self.server.replies.pop(0) if self.server.replies else 250
        if reply == "hang up":
            return
        self.say(220)
        for line in self.rfile:
            verb = line[:4].upper()
            if verb == b"DATA":
                self.say(354)
                content = b"".join(iter(self.rfile.readline, b".\r\n"))
                self.server.received.append(email.message_from_bytes(content, policy=email.policy.default))
                if reply == "swallow":
                    return
            self.say(221 if verb == b"QUIT" else reply if verb == b"RCPT" and isinstance(reply, int) else 250)

    def say(self, code):
        self.wfile.write(f"{code} mock\r\n".encode())
