from django.urls import re_path

from apps.attachments.evidence.views import evidence_file
from apps.attachments.views import image
from apps.core.types.ids import ID_PATTERN

urlpatterns = [
    re_path(r"^images/(?P<name>[0-9a-f]{32}\.[a-z]{3})\Z", image, name="image"),
    re_path(rf"^evidence/(?P<pk>{ID_PATTERN})\Z", evidence_file, name="evidence"),
]
