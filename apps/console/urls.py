from django.contrib import admin
from django.urls import path

from apps.console.health.views import health

urlpatterns = [path("admin/health/", admin.site.admin_view(health), name="health")]
