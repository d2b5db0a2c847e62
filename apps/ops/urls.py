from django.contrib import admin
from django.urls import path

from apps.ops.health.monitoring import healthz, metrics
from apps.ops.health.views import health, launch_checklist

urlpatterns = [
    path("admin/health/", admin.site.admin_view(health), name="health"),
    path("admin/health/launch/", admin.site.admin_view(launch_checklist), name="launch-checklist"),
    path("healthz", healthz),
    path("metrics", metrics),
]
