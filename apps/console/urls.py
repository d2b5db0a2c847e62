from django.contrib import admin
from django.urls import path

from apps.console.search.views import search

for_staff = admin.site.admin_view

urlpatterns = [
    path("admin/find/", for_staff(search), name="find"),
]
