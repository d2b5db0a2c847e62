from django.contrib import admin
from django.urls import include, path

from apps.console.navigation import all_records
from apps.console.search.views import search

for_staff = admin.site.admin_view

urlpatterns = [
    path("", include("apps.console.handbook")),
    path("admin/all/", for_staff(all_records), name="all-records"),
    path("admin/find/", for_staff(search), name="find"),
]
