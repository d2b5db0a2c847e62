"""The settings of outside services. A service is off until all of its values are set."""

import environ

_env = environ.Env()


def _group(prefix: str, *names: str) -> dict[str, str]:
    return {name: _env.str(f"{prefix}_{name}", "") for name in names}


# The WeChat mini-program, and the service account that signs buyers in inside WeChat's browser.

WECHAT_APP_ID = _env.str("WECHAT_APP_ID", "")
WECHAT_APP_SECRET = _env.str("WECHAT_APP_SECRET", "")
WECHAT_MINI_STATE = _env.str("WECHAT_MINI_STATE", "formal")
WECHAT_SERVICE_APP_ID = _env.str("WECHAT_SERVICE_APP_ID", "")
WECHAT_SERVICE_APP_SECRET = _env.str("WECHAT_SERVICE_APP_SECRET", "")
WECHAT_API_URL = _env.str("WECHAT_API_URL", "https://api.weixin.qq.com")
WECHAT_OPEN_URL = _env.str("WECHAT_OPEN_URL", "https://open.weixin.qq.com").rstrip("/")

# Text messages

SMS = _group("SMS", "PROVIDER", "KEY_ID", "KEY_SECRET", "SIGN_NAME", "CODE_TEMPLATE", "APP_ID")
SMS_ALIYUN_URL = _env.str("SMS_ALIYUN_URL", "https://dysmsapi.aliyuncs.com")
SMS_TENCENT_URL = _env.str("SMS_TENCENT_URL", "https://sms.tencentcloudapi.com")
SMS_CODES_A_DAY = _env.int("SMS_CODES_A_DAY", 3000)
# Many buyers can share a carrier's address.
SMS_CODES_AN_HOUR_FROM_ONE_ADDRESS = _env.int("SMS_CODES_AN_HOUR_FROM_ONE_ADDRESS", 30)

# Payment providers. They need PUBLIC_URL too.

WECHAT_PAY = _group(
    "WECHAT_PAY", "MCH_ID", "CERT_SERIAL", "PRIVATE_KEY_FILE", "API_V3_KEY", "PUBLIC_KEY_ID", "PUBLIC_KEY_FILE"
)
WECHAT_PAY_URL = _env.str("WECHAT_PAY_URL", "https://api.mch.weixin.qq.com").rstrip("/")
ALIPAY = _group(
    "ALIPAY",
    *("APP_ID", "SELLER_ID", "PRIVATE_KEY_FILE", "PUBLIC_KEY_FILE"),
    *("APP_CERT_FILE", "CERT_FILE", "ROOT_CERT_FILE", "QR_PRODUCT"),
)
ALIPAY_URL = _env.str("ALIPAY_URL", "https://openapi.alipay.com/gateway.do")
# Each of these needs its own contract with the provider, so an install lists those that it has.
PAYMENT_METHODS = _env.list(
    "PAYMENT_METHODS", default=["wechat_jsapi", "wechat_mini", "wechat_h5", "wechat_qr", "alipay_wap", "alipay_qr"]
)
PAYMENT_RETURN_URL = _env.str("PAYMENT_RETURN_URL", "")
PAYMENT_TIMEOUT = _env.float("PAYMENT_TIMEOUT", 8)

# Parcel tracking through 快递100. It needs PUBLIC_URL too.

KUAIDI100_KEY = _env.str("KUAIDI100_KEY", "")
KUAIDI100_CUSTOMER = _env.str("KUAIDI100_CUSTOMER", "")
KUAIDI100_URL = _env.str("KUAIDI100_URL", "https://poll.kuaidi100.com").rstrip("/")
