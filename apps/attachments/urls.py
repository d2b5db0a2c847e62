from django.urls import re_path

from apps.attachments.evidence.views import evidence_file
from apps.attachments.views import image

urlpatterns = [
    re_path(r"^images/(?P<name>[0-9a-f]{32}\.[a-z]{3})\Z", image, name="image"),
    re_path(r"^evidence/(?P<pk>[0-9]{1,18})\Z", evidence_file, name="evidence"),
]
