from django.urls import include, path
from django.views.generic import TemplateView

from apps.overseas.inventory.api import pda, platform

urlpatterns = [
    path("pda/", TemplateView.as_view(template_name="overseas/pda.html"), name="pda"),
    path("pda/worker.js", TemplateView.as_view(template_name="phone/worker.js", content_type="text/javascript")),
    path("api/pda/v1/", include((pda.urlpatterns, "pda-api"))),
    path("api/platform/v1/", include((platform.urlpatterns, "platform-api"))),
]
