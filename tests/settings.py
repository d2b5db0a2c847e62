import atexit
import os
import shutil
import tempfile
from pathlib import Path

os.environ["FENGCANG_HOME"] = tempfile.mkdtemp(prefix="fengcang-test-")
for name in ("PRODUCTION", "S3_BUCKET"):  # A shell that is set up for a real install.
    os.environ.pop(name, None)
# The installs that tests start inherit the environment, and must get no provider's credentials.
for name in [name for name in os.environ if name.startswith(("WECHAT_", "ALIPAY_", "SMS_", "KUAIDI100_"))]:
    del os.environ[name]
atexit.register(shutil.rmtree, os.environ["FENGCANG_HOME"], ignore_errors=True)
# One key for all test processes, since they share the demo and its vouchers.
Path(os.environ["FENGCANG_HOME"], "secret_key").write_text("a-key-for-the-tests-alone-" * 3)

from config.settings import *  # noqa: F403
from config.settings import DATABASES, FENGCANG_HOME, PASSWORD_HASHERS

PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher", *PASSWORD_HASHERS]
# Tests clear the cache, which must never empty the Redis in REDIS_URL.
CACHES = {
    alias: {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "LOCATION": alias}
    for alias in ("default", "progress", "pictures")
}
SHARE_REPLIES = False
DATABASES["default"]["CONN_MAX_AGE"] = 0
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, so that other threads get connections of their own.
    DATABASES["default"]["TEST"] = {"NAME": FENGCANG_HOME / "test.sqlite3"}
    DATABASES["default"]["OPTIONS"]["init_command"] += "; PRAGMA synchronous=OFF; PRAGMA temp_store=MEMORY"
    DATABASES["default"]["OPTIONS"]["cached_statements"] = 20_000
# No test can reach a provider, whatever the environment holds.
WECHAT_PAY_URL = ALIPAY_URL = WECHAT_API_URL = WECHAT_OPEN_URL = SMS_ALIYUN_URL = SMS_TENCENT_URL = KUAIDI100_URL = ""
# Or every test that moves the clock would run them.
VERIFY_NIGHTLY = False
KEEP_DAYS = 0
