"""Oscar's default apps, with only the middleware that signs a buyer in."""

import os
from urllib.parse import urlsplit

import oscar
from oscar.defaults import *  # noqa: F403

SECRET_KEY = "a throwaway shop on loopback"
ALLOWED_HOSTS = ["127.0.0.1"]
INSTALLED_APPS = oscar.INSTALLED_APPS
MIDDLEWARE = [
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
]
ROOT_URLCONF = "checkout"
SITE_ID = 1
STATIC_URL = "/static/"
HAYSTACK_CONNECTIONS = {"default": {"ENGINE": "haystack.backends.simple_backend.SimpleEngine"}}

url = urlsplit(os.environ["DATABASE_URL"])
DATABASES = {
    "default": {
        "ENGINE": "django.db.backends.mysql",
        "NAME": url.path[1:],
        "USER": url.username,
        "HOST": url.hostname,
        "PORT": url.port,
        "CONN_MAX_AGE": 60,
        "CONN_HEALTH_CHECKS": True,
        "OPTIONS": {"charset": "utf8mb4", "isolation_level": "read committed"},
    }
}
