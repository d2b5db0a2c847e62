"""WeChat Pay and Alipay on a loopback port. They check our signatures and sign their own, without using the SDKs."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.payments.gateway.alipay import Alipay
from tests.payments.gateway.wechat import WeChat


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        gateway = self.server.gateway
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        provider = gateway.wechat if self.path.startswith("/v3/") else gateway.alipay
        try:
            with provider.lock:
                status, headers, content = provider.answer(self.command, self.path, self.headers, body)
                silent, provider.stay_silent = provider.stay_silent, False
        except Exception as error:
            gateway.complaints.append(repr(error))
            status, headers, content, silent = 401, {}, b"", False
        if silent:
            gateway.closing.wait()
            return
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(content)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *args):
        pass


class Gateway:
    def __init__(self):
        self.server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.server.gateway = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.closing = threading.Event()
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.reset()

    def reset(self):
        self.closing.set()
        self.closing = threading.Event()
        self.wechat, self.alipay = WeChat(self.url), Alipay(self.url)
        # Requests that a provider would have refused as malformed or wrongly signed.
        self.complaints = []

    def of(self, payment):
        return getattr(self, payment.provider)

    def stop(self):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()
