"""The providers on one loopback port. They check our signatures and sign their own, without using the SDKs."""

import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.payments.gateway.alipay import Alipay
from tests.payments.gateway.sms import Sms
from tests.payments.gateway.wechat import WeChat
from tests.payments.gateway.wechat_apps import WeChatApps


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        gateway = self.server.gateway
        body = self.rfile.read(int(self.headers.get("Content-Length") or 0))
        if self.path == "/favicon.ico":
            return self.send_error(404)
        provider = gateway.provider_at(self.path)
        try:
            with provider.lock:
                status, headers, content = provider.answer(self.command, self.path, self.headers, body)
                silent, provider.stay_silent = provider.stay_silent, False
        except Exception as error:
            gateway.complaints.append(repr(error))
            status, headers, content, silent = 401, {}, b"", False
        if silent:
            return gateway.closing.wait()
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, value)
        self.end_headers()
        return self.wfile.write(content)

    do_POST = do_GET  # noqa: N815

    def log_message(self, *args):
        pass


class Gateway:
    def __init__(self, port=0):
        self.server = ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.server.gateway = self
        self.url = f"http://127.0.0.1:{self.server.server_port}"
        self.closing = threading.Event()
        threading.Thread(target=self.server.serve_forever, daemon=True).start()
        self.reset()

    def reset(self):
        self.closing.set()
        self.closing = threading.Event()
        self.wechat, self.alipay, self.sms = WeChat(self.url), Alipay(self.url), Sms(self.url)
        self.apps = WeChatApps(self.url, self.wechat)
        # Requests that a provider would have refused as malformed or wrongly signed.
        self.complaints = []

    def provider_at(self, path):
        if path.startswith(("/v3/", "/wechat-pay/")):
            return self.wechat
        if path.startswith(("/connect/", "/sns/", "/cgi-bin/", "/wxa/")):
            return self.apps
        return self.sms if path.partition("?")[0] == "/" else self.alipay

    def register(self, site):
        """The address that the merchant has entered in the providers' consoles."""
        self.wechat.site = self.apps.site = site

    def of(self, payment):
        return getattr(self, payment.provider)

    def stop(self):
        self.closing.set()
        self.server.shutdown()
        self.server.server_close()
