"""For the processes under test: the real settings, and the instruments."""

from config.settings import *  # noqa: F403
from config.settings import INSTALLED_APPS

INSTALLED_APPS = [*INSTALLED_APPS, "tests.crashes.instruments.Instruments"]
