from django.contrib import admin
from django.urls import path

from apps.support.views import buyer_page

urlpatterns = [
    path("admin/buyers/<int:pk>/", admin.site.admin_view(buyer_page), name="buyer"),
    path("admin/buyers/<int:pk>/<str:only>/", admin.site.admin_view(buyer_page), name="buyer"),
]
