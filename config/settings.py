from datetime import timedelta
from typing import Any
from urllib.parse import urlsplit

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured
from django.templatetags.static import static
from django.utils.translation import gettext_lazy as _

from config.home import RESOURCE_DIR, data_folder, secret_key
from config.providers import *  # noqa: F403

django_stubs_ext.monkeypatch()
env = environ.Env()


def required(name: str, by: str) -> str:
    if not (value := env.str(name, "")):
        raise ImproperlyConfigured(f"{by} is set, so {name} must be too.")
    return str(value)


# Where users reach this install, for links in messages and providers' callbacks.
PUBLIC_URL = env.str("PUBLIC_URL", "").rstrip("/")
FENGCANG_HOME = data_folder()
SECRET_KEY = env.str("SECRET_KEY", "") or secret_key(FENGCANG_HOME)
# Earlier keys, under which what was signed or encrypted before a change still works.
SECRET_KEY_FALLBACKS = env.list("SECRET_KEY_FALLBACKS", default=[])
DEBUG = env.bool("DEBUG", False)
ALLOWED_HOSTS = env.list("ALLOWED_HOSTS", default=["127.0.0.1", "localhost", "[::1]"])

# Behind a proxy that ends HTTPS, and perhaps on several machines.
PRODUCTION = env.bool("PRODUCTION", False)
if PRODUCTION:
    # Their defaults would differ from machine to machine.
    SECRET_KEY = required("SECRET_KEY", by="PRODUCTION")
    required("REDIS_URL", by="PRODUCTION")
    if DEBUG or not PUBLIC_URL.startswith("https://"):
        raise ImproperlyConfigured("PRODUCTION is set, so DEBUG must be off and PUBLIC_URL must start with https://.")
    ALLOWED_HOSTS.append(urlsplit(PUBLIC_URL).hostname)
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$", "^metrics$"]
    # Browsers' preload lists ask for a year, so the default commits nobody to them.
    SECURE_HSTS_SECONDS = env.int("HSTS_SECONDS", 30 * 24 * 3600)
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

# In import order: an app imports only from those above it.
PROJECT_APPS = [
    "apps.core",
    "apps.accounts",
    "apps.attachments",
    "apps.notifications",
    "apps.places",
    "apps.wallets",
    "apps.payments",
    "apps.catalog",
    "apps.orders",
    "apps.fulfillment",
    "apps.cloud.supply",
    "apps.cloud.activities",
    "apps.cloud.purchases",
    "apps.cloud.resale",
    "apps.cloud.settlement",
    "apps.cloud.payables",
    "apps.farm.land",
    "apps.farm.adoption",
    "apps.farm.production",
    "apps.farm.harvest",
    "apps.overseas.resources",
    "apps.overseas.inventory",
    "apps.trace",
    "apps.incidents",
    "apps.storefront",
    "apps.support",
    "apps.reports",
    "apps.console",
    "apps.ops",
    "apps.crmeb",
    "apps.demo",
]
INSTALLED_APPS = [
    "unfold.apps.BasicAppConfig",
    "config.admin.AdminConfig",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "axes",
    "django_celery_beat",
    "django_otp",
    "django_otp.plugins.otp_totp",
    "django_prose_editor",
    "drf_spectacular",
    "drf_spectacular_sidecar",
    "guardian",
    "knox",
    "rest_framework",
    *PROJECT_APPS,
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "apps.core.static_files.serve_static_files",
    "apps.core.language.language_middleware",
    "apps.core.waiting_room.admit_in_turn",
    "apps.core.shared_replies.share_replies",
    "apps.core.tracing.trace_requests",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "apps.core.api.sizes.limit_body_size",
    "apps.core.api.rates.LimitPageRate",
    "apps.core.outside.CapOutsideCalls",
    "apps.core.switches.middleware.refuse_writes_in_maintenance",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "apps.core.invisible.DropInvisible",
    "apps.core.api.sizes.LimitFormRows",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "apps.accounts.lockouts.mark_browsers",
    "axes.middleware.AxesMiddleware",
]
ROOT_URLCONF = "config.urls"
WSGI_APPLICATION = "config.wsgi.application"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [RESOURCE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ]
        },
    }
]
STATIC_URL = "/static/"
STATICFILES_DIRS = [RESOURCE_DIR / "static"]
STORAGES: dict[str, Any] = {
    "default": {"BACKEND": "django.core.files.storage.FileSystemStorage"},
    "staticfiles": {"BACKEND": "apps.core.static_files.VersionedStorage"},
}
# Off only in tests, which look at a page straight after they have changed what it shows.
SHARE_REPLIES = True
FIXTURE_DIRS = [RESOURCE_DIR / "fixtures"]
DATA_UPLOAD_MAX_MEMORY_SIZE = 1024 * 1024
# How many threads of a web process may wait for one outside service. Keep it two below gunicorn's `--threads`.
OUTSIDE_CALLS = max(1, env.int("OUTSIDE_CALLS", 2))

# Uploads. They are always read through the application, so a bucket stays private.

MEDIA_ROOT = FENGCANG_HOME / "uploads"
if env.str("S3_BUCKET", ""):
    from botocore.config import Config

    endpoint = required("S3_ENDPOINT_URL", by="S3_BUCKET")
    # Aliyun OSS and Tencent COS refuse a bucket's name in the path. A store of one's own often takes nothing else.
    in_host_name = str(urlsplit(endpoint).hostname).endswith((".aliyuncs.com", ".myqcloud.com"))
    bucket = {
        "bucket_name": env.str("S3_BUCKET"),
        "endpoint_url": endpoint,
        "access_key": required("S3_ACCESS_KEY", by="S3_BUCKET"),
        "secret_key": required("S3_SECRET_KEY", by="S3_BUCKET"),
        "region_name": env.str("S3_REGION", "us-east-1"),
        "client_config": Config(
            s3={"addressing_style": env.str("S3_ADDRESSING", "") or ("virtual" if in_host_name else "path")},
            # A file is saved inside a transaction, whose locks must not wait long for it.
            connect_timeout=3,
            read_timeout=10,
            retries={"total_max_attempts": 2},
            # Many compatible stores refuse Amazon's newer checksums.
            request_checksum_calculation="when_required",
            response_checksum_validation="when_required",
        ),
    }
    STORAGES["default"] = {"BACKEND": "apps.attachments.bucket.Bucket", "OPTIONS": bucket}

LANGUAGE_CODE = "zh-hans"
LANGUAGES = [("zh-hans", "简体中文"), ("en", "English")]
LANGUAGE_COOKIE_AGE = 365 * 24 * 3600
LOCALE_PATHS = [RESOURCE_DIR / "locale"]
TIME_ZONE = "Asia/Shanghai"
USE_TZ = True

# Database

DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
LOCK_WAIT_SECONDS = 30
database: dict[str, Any] = (
    env.db_url("DATABASE_URL")
    if env.str("DATABASE_URL", "")
    else {"ENGINE": "django.db.backends.sqlite3", "NAME": FENGCANG_HOME / "db.sqlite3"}
)
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": LOCK_WAIT_SECONDS,
        "cached_statements": 2000,  # The jobs alone go round more than the default 128.
        "init_command": "PRAGMA journal_mode=WAL",
    }
else:
    database["OPTIONS"] = {
        "charset": "utf8mb4",
        "connect_timeout": 5,
        "isolation_level": "read committed",
        "init_command": f"SET sql_mode='STRICT_ALL_TABLES', innodb_lock_wait_timeout={LOCK_WAIT_SECONDS}",
        **database.get("OPTIONS", {}),
    }
DATABASES = {"default": {**database, "CONN_MAX_AGE": 60, "CONN_HEALTH_CHECKS": True}}

# Broker and cache

REDIS_URL = env.str("REDIS_URL", "")
REDIS_TIMEOUT = 0.5
if REDIS_URL:
    CELERY_BROKER_URL = REDIS_URL
    # While Redis is away, every read of the cache is a miss.
    forgiving = {"IGNORE_EXCEPTIONS": True, "SOCKET_CONNECT_TIMEOUT": REDIS_TIMEOUT, "SOCKET_TIMEOUT": REDIS_TIMEOUT}
    CACHES = {"default": {"BACKEND": "django_redis.cache.RedisCache", "LOCATION": REDIS_URL, "OPTIONS": forgiving}}
    CACHES["progress"] = CACHES["default"]
else:
    CACHES = {
        # It holds a count for each visitor, and would forget some past the default 300.
        "default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache", "OPTIONS": {"MAX_ENTRIES": 50_000}},
        # An import is one transaction, so its worker tells the web server here how far it is.
        "progress": {
            "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
            "LOCATION": str(FENGCANG_HOME / "progress"),
        },
    }
    broker_folder = FENGCANG_HOME / "broker"
    broker_folder.mkdir(exist_ok=True)
    CELERY_BROKER_URL = "filesystem://localhost//"
    CELERY_BROKER_TRANSPORT = "config.broker:Transport"
    CELERY_BROKER_TRANSPORT_OPTIONS = {
        "data_folder_in": str(broker_folder),
        "data_folder_out": str(broker_folder),
        "control_folder": str(FENGCANG_HOME / "broker-control"),
    }
# Smaller copies of pictures. Each machine makes its own, and none is backed up.
CACHES["pictures"] = {
    "BACKEND": "django.core.cache.backends.filebased.FileBasedCache",
    "LOCATION": str(FENGCANG_HOME / "sized-pictures"),
    "TIMEOUT": None,
    "OPTIONS": {"MAX_ENTRIES": 20_000, "CULL_FREQUENCY": 10},
}
CELERY_BEAT_SCHEDULER = "django_celery_beat.schedulers:DatabaseScheduler"
CELERY_TASK_IGNORE_RESULT = True
CELERY_TIMEZONE = TIME_ZONE
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# Unlimited prefetch: polling transports stall for seconds whenever a limit is reached.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0

# Off for a database so large that `verify` should run on a replica instead.
VERIFY_NIGHTLY = env.bool("VERIFY_NIGHTLY", True)
# How long delivered events and job runs are kept. With 0, nothing at all is pruned.
KEEP_DAYS = env.int("KEEP_DAYS", 30)
# Without it there is no /metrics.
METRICS_TOKEN = env.str("METRICS_TOKEN", "")

# Email. Without EMAIL_URL none is sent.

EMAIL_URL = env.str("EMAIL_URL", "")
if EMAIL_URL:
    globals().update(env.email_url("EMAIL_URL"))
DEFAULT_FROM_EMAIL = env.str("EMAIL_FROM", "fengcang@localhost")
EMAIL_TIMEOUT = 10
# Told when `verify` fails, beside the superusers.
ALERT_EMAILS = env.list("ALERT_EMAILS", default=[])

# Sign-in and access

AUTH_USER_MODEL = "accounts.User"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "apps.core.scopes.backend.ScopedBackend",
    "guardian.backends.ObjectPermissionBackend",
]
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "apps.accounts.password_rules.LongEnough"},
    *(
        {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
        for name in ("UserAttributeSimilarity", "CommonPassword", "NumericPassword")
    ),
]
# A password that one of the later ones checks is hashed again by the first.
PASSWORD_HASHERS = [
    "apps.accounts.hashers.Argon2idHasher",
    "django.contrib.auth.hashers.PBKDF2PasswordHasher",
    "apps.accounts.hashers.PhpBcryptHasher",
]
LOGIN_URL = "admin:login"
LOGIN_REDIRECT_URL = "admin:index"
PASSWORD_RESET_TIMEOUT = 24 * 3600
SESSION_COOKIE_AGE = 12 * 3600
ANONYMOUS_USER_NAME = None
GUARDIAN_USER_OBJ_PERMS_MODEL = "core.Grant"
GUARDIAN_AUTO_PREFETCH = True  # Its checker then asks the account: see `HeldOnRoots`.
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
AXES_HANDLER = "apps.accounts.lockouts.Handler"
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_SENSITIVE_PARAMETERS = ["username", "ip_address", "code", "old_password", "new_password1", "new_password2"]
AXES_LOCKOUT_CALLABLE = "apps.accounts.views.locked_out"
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_ENABLE_ADMIN = False
AXES_VERBOSE = False
OTP_TOTP_ISSUER = "Fengcang"
OTP_TOTP_THROTTLE_FACTOR = 0  # Wrong codes count towards the lockout instead.
REST_KNOX = {"TOKEN_TTL": timedelta(hours=env.int("TOKEN_TTL_HOURS", 7 * 24)), "AUTH_HEADER_PREFIX": "Bearer"}

# API

# Hundreds of buyers can share a carrier's address. Each hour it may pass a rate by this many minutes' worth.
CROWD_RESERVE = env.int("CROWD_RESERVE", 20)
REST_FRAMEWORK = {
    "DEFAULT_AUTHENTICATION_CLASSES": ["apps.core.api.authentication.BearerAuthentication"],
    "DEFAULT_PERMISSION_CLASSES": ["rest_framework.permissions.IsAuthenticated"],
    "DEFAULT_PARSER_CLASSES": ["apps.core.api.parsers.LimitedJSONParser"],
    "DEFAULT_RENDERER_CLASSES": ["rest_framework.renderers.JSONRenderer"],
    "DEFAULT_FILTER_BACKENDS": ["apps.core.api.filters.FilterBackend"],
    "DEFAULT_PAGINATION_CLASS": "apps.core.api.pagination.Pages",
    "DEFAULT_SCHEMA_CLASS": "apps.core.api.schema.Schema",
    "DEFAULT_CONTENT_NEGOTIATION_CLASS": "apps.core.api.parsers.OneFormat",
    "DEFAULT_THROTTLE_CLASSES": ["apps.core.api.rates.Rate"],
    "DEFAULT_THROTTLE_RATES": {
        "user": env.str("API_RATE", "600/min"),
        "sign_in": env.str("SIGN_IN_RATE", "60/min"),
        "page": env.str("PAGE_RATE", "1200/min"),
    },
    "NUM_PROXIES": env.int("NUM_PROXIES", 1 if PRODUCTION else 0),
    "EXCEPTION_HANDLER": "apps.core.api.errors.handle_exception",
    "TEST_REQUEST_DEFAULT_FORMAT": "json",
}
SPECTACULAR_SETTINGS = {
    "TITLE": "Fengcang API",
    "VERSION": "1",
    "DESCRIPTION": "Money, quantities and coordinates are decimal strings. Errors carry `code` and `message`.",
    "SERVE_INCLUDE_SCHEMA": False,
    "SCHEMA_PATH_PREFIX": r"/api/(\w+/)?v1",
    "SWAGGER_UI_DIST": "SIDECAR",
    "SWAGGER_UI_FAVICON_HREF": "SIDECAR",
    "SWAGGER_UI_SETTINGS": {"validatorUrl": None, "persistAuthorization": True},
    # Enums stay inline: many tables have a `status` of their own.
    "POSTPROCESSING_HOOKS": [],
}

# Admin

ACCOUNT_PAGES = {
    "password_change": _("Change password"),
    "two-step": _("Two-step sign-in"),
    "email": _("Email address"),
}
GREENS = "#f1f8f1 #dcefdd #bbdfbf #8dc797 #5ca86d #3b8b4f #2a703d #225932 #1d472a #183b24 #0d2014".split()  # noqa: SIM905
UNFOLD = {
    "SITE_TITLE": _("Fengcang"),
    "SITE_HEADER": _("Fengcang"),
    "SITE_SYMBOL": "warehouse",
    "SITE_URL": None,
    "SITE_FAVICONS": [{"rel": "icon", "type": "image/svg+xml", "href": lambda request: static("fengcang/icon.svg")}],
    "SHOW_LANGUAGES": True,
    "SHOW_HISTORY": False,
    "ENVIRONMENT": "apps.console.home.demo_banner",
    "DASHBOARD_CALLBACK": "apps.console.home.home_context",
    "STYLES": [lambda request: static("fengcang/admin.css")],
    "LOGIN": {"form": "apps.accounts.forms.StaffSignInForm"},
    "ACCOUNT": {"navigation": [{"title": title, "link": f"/admin/{page}/"} for page, title in ACCOUNT_PAGES.items()]},
    "SIDEBAR": {"navigation": "apps.console.navigation.sidebar"},
    "COLORS": {"primary": dict(zip(map(str, (50, *range(100, 1000, 100), 950)), GREENS, strict=True))},
}
UNFOLD_PORTAL = {
    **UNFOLD,
    "SITE_TITLE": _("Fengcang for merchants"),
    "SITE_HEADER": _("Fengcang for merchants"),
    "SITE_SYMBOL": "storefront",
    "DASHBOARD_CALLBACK": "apps.console.portal.home_context",
    "ACCOUNT": {
        "navigation": [{"title": title, "link": f"/merchant/{page}/"} for page, title in ACCOUNT_PAGES.items()]
    },
    "SIDEBAR": {"navigation": "apps.console.portal.sidebar"},
}

# Logs

LOG_LEVEL = env.str("LOG_LEVEL", "INFO" if PRODUCTION else "WARNING").upper()
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "filters": {"trace": {"()": "apps.core.tracing.TraceFilter"}},
    "formatters": {
        "plain": {"format": "%(asctime)s %(levelname)s %(name)s [%(trace_id)s] %(message)s"},
        "json": {
            "()": "pythonjsonlogger.json.JsonFormatter",
            "fmt": ["levelname", "name", "trace_id", "message"],
            "rename_fields": {"levelname": "level", "name": "logger"},
            "timestamp": "time",
        },
    },
    "handlers": {
        "stderr": {
            "class": "logging.StreamHandler",
            "filters": ["trace"],
            "formatter": env.str("LOG_FORMAT", "json" if PRODUCTION else "plain"),
        }
    },
    "root": {"handlers": ["stderr"], "level": "WARNING"},
    "loggers": {
        "apps": {"level": LOG_LEVEL},
        "django": {"handlers": [], "level": "ERROR"},
        "gunicorn.error": {"handlers": [], "propagate": True},
    },
}
