"""Settings for a second process that, like the tests, has tables but no migrations."""

from config.settings import *  # noqa: F403
from config.settings import INSTALLED_APPS

MIGRATION_MODULES = {name.rpartition(".")[2]: None for name in (*INSTALLED_APPS, "admin", "axes", "otp_totp")}
