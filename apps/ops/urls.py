from django.contrib import admin
from django.urls import path

from apps.ops.health.monitoring import healthz, metrics
from apps.ops.health.views import health

urlpatterns = [
    path("admin/health/", admin.site.admin_view(health), name="health"),
    path("healthz", healthz),
    path("metrics", metrics),
]
