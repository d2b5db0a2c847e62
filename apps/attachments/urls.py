from django.urls import re_path

from apps.attachments.views import image

urlpatterns = [re_path(r"^images/(?P<name>[0-9a-f]{32}\.[a-z]{3})\Z", image, name="image")]
