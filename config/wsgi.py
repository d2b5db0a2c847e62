import gc
import os

from django.contrib.staticfiles.storage import staticfiles_storage
from django.core.wsgi import get_wsgi_application
from django.urls import get_resolver

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")
application = get_wsgi_application()
# Before gunicorn forks: no worker's first request waits for the views to load, and the workers share that memory.
get_resolver().reverse_dict  # noqa: B018
staticfiles_storage.url("")  # Works out the files' hash.
gc.freeze()
