"""The keys that WeChat Pay signs with: its public key, an older account's platform certificates, or both."""

import threading
import time
from collections.abc import Callable, Mapping
from typing import Any

from cryptography import x509
from django.utils import timezone
from wechatpayv3.utils import aes_decrypt, rsa_verify

MAX_AGE_SECONDS = 300
# Anyone can post a callback with a made-up serial, and must not make us ask WeChat each time.
BETWEEN_DOWNLOADS_SECONDS = 60


class Keys:
    def __init__(self, public_keys: Mapping[str, Any], api_v3_key: str, download: Callable[[], Any]) -> None:
        self.public_keys, self.api_v3_key, self.download = public_keys, api_v3_key, download
        self.certificates: dict[int, x509.Certificate] = {}
        self.next_download = 0.0
        self.lock = threading.Lock()

    def verify(self, headers: Mapping[str, str], body: str) -> bool:
        """For replies and callbacks. The SDK accepts any age, and goes online for every unknown serial."""
        moment, serial = headers["Wechatpay-Timestamp"], headers["Wechatpay-Serial"]
        if abs(time.time() - int(moment)) >= MAX_AGE_SECONDS:
            raise ValueError("Its timestamp is five minutes or more off.")
        key = self.public_keys.get(serial) if serial.startswith("PUB_KEY_ID_") else self._certified(int(serial, 16))
        if key is None:
            raise ValueError(f"It is signed with {serial}, which is no key of this account.")
        return bool(rsa_verify(moment, headers["Wechatpay-Nonce"], body, headers["Wechatpay-Signature"], key))

    def _certified(self, serial: int) -> Any:
        if serial not in self.certificates:
            with self.lock:
                if serial not in self.certificates and time.monotonic() >= self.next_download:
                    self.next_download = time.monotonic() + BETWEEN_DOWNLOADS_SECONDS
                    self.certificates = {found.serial_number: found for found in self._fetch()}
        found = self.certificates.get(serial)
        return found.public_key() if found and timezone.now() < found.not_valid_after_utc else None

    def _fetch(self) -> list[x509.Certificate]:
        """Only WeChat has the APIv3 key that they are sealed under, so opening one proves it."""
        sealed = [entry["encrypt_certificate"] for entry in self.download()["data"]]
        opened = [aes_decrypt(s["nonce"], s["ciphertext"], s["associated_data"], self.api_v3_key) for s in sealed]
        if not all(opened):
            raise ValueError("The platform certificates do not open with WECHAT_PAY_API_V3_KEY.")
        return [x509.load_pem_x509_certificate(pem.encode()) for pem in opened]
