from django.urls import include, path

from apps.core.api.views import routes
from apps.overseas.resources.api import LocationViewSet

urlpatterns = [
    path("api/platform/v1/warehouse-admin/<int:warehouseId>/", include(routes({"locations": LocationViewSet}))),
]
